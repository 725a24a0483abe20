"""Files of the field, read into typed records or columns and written back."""
