"""The FastAPI application: the report page, the saving of choices, and the prediction API."""
