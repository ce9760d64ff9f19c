"""Detection and merging of records that describe the same paper."""
