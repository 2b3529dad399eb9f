-- Each question that got no answer from a model, and why. `subject` is an article's id, a cluster's or a pair's.

CREATE VIEW fallbacks AS
SELECT experiment, dataset, topic, reference, asset, asked.subject, asked.fallback AS cause, asked.call
FROM _all_ledger_rows JOIN (
    SELECT key, unnest(calls) AS asked
    FROM _objects('records/*.json', '{"key": "VARCHAR", "calls": [{"subject": "VARCHAR", "call": "VARCHAR", "fallback": "VARCHAR"}]}')
) USING (key)
WHERE is_current AND asked.fallback IS NOT NULL;
