"""What in a document may be said to a caller, whatever its format."""
