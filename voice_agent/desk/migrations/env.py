"""Alembic's entry point: migrates over the connection, and inside the transaction, that it is given."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table="desk_version")
context.run_migrations()
