-- Every call to a model. `model` is the identity that it is stored under, and `answered_by` the model that a server's
-- reply named. `options` is all that a server was sent besides the messages, and `temperature` is NULL where none was sent.
CREATE VIEW calls AS
SELECT call, model, reply.model AS answered_by, request.messages,
    CASE WHEN reply.options IS NULL THEN request.temperature ELSE (reply.options ->> 'temperature')::DOUBLE END AS temperature,
    reply.options, reply.text AS reply, reply.probability, reply.finish, reply.prompt_tokens, reply.completion_tokens
FROM _objects('calls/*/*.json', '{
    "call": "VARCHAR", "model": "VARCHAR",
    "request": {"messages": [{"role": "VARCHAR", "content": "VARCHAR"}], "temperature": "DOUBLE"},
    "reply": {
        "text": "VARCHAR", "finish": "VARCHAR", "prompt_tokens": "BIGINT", "completion_tokens": "BIGINT",
        "probability": "DOUBLE", "model": "VARCHAR", "options": "JSON"
    }
}');
