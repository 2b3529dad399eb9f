"""The client for any server that speaks OpenAI's chat protocol, hosted or local."""
