"""The forecast table: read, convert, validate, summarize and compare."""
