"""Features built on search, such as the research thread, summaries, passages and the evidence finder."""
