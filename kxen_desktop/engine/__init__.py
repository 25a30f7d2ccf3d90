"""The turn loop and what it needs: models, context and metering. Plain blocking code."""
