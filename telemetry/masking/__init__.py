"""Finding personal details in text. `telemetry.redaction` runs these finders in order."""
