"""Images and PDFs are made fit for a model here. Their libraries are imported late."""
