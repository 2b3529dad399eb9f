-- The pool of events that `editorial` and `cascade` choose from, the most important first.
-- An event is `chosen` if the current timeline was made from this very pool, and tells it.

CREATE VIEW events AS
WITH told AS (
    SELECT DISTINCT experiment, dataset, topic, reference, _content_behind(behind, 'clusters') AS pool, cluster_id
    FROM _ledger_rows('timelines') JOIN _stored('timelines') USING (content)
    WHERE is_current
)
SELECT entered.experiment, entered.dataset, entered.topic, entered.reference,
    pool.cluster_id + 1 AS rank, date, sentences[1] AS text, told.cluster_id IS NOT NULL AS chosen,
    score, confidences[1] AS confidence, size AS articles, sentences[2:] AS other_sentences,
    cited AS snippet_ids, pool.cluster_id
FROM _ledger_rows('clusters') AS entered
JOIN _stored('clusters') AS pool USING (content)
LEFT JOIN told ON (told.experiment, told.dataset, told.topic, told.pool, told.cluster_id)
        = (entered.experiment, entered.dataset, entered.topic, entered.content, pool.cluster_id)
    AND told.reference IS NOT DISTINCT FROM entered.reference
WHERE is_current AND sentences IS NOT NULL;
