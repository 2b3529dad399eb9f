-- Where each result came from, and what it cost.

CREATE VIEW configs AS
FROM _objects('configs/*.json',
    '{"config": "VARCHAR", "settings": "JSON", "prompts": "MAP(VARCHAR, VARCHAR)", "models": "MAP(VARCHAR, VARCHAR)"}');

CREATE VIEW results AS
FROM _objects('records/*.json', '{
    "key": "VARCHAR", "asset": "VARCHAR", "content": "VARCHAR", "rows": "BIGINT", "recipe": "JSON",
    "counts": "MAP(VARCHAR, BIGINT)", "calls": [{"subject": "VARCHAR", "call": "VARCHAR"}],
    "seconds": "DOUBLE", "cpu_seconds": "DOUBLE", "model_seconds": "DOUBLE",
    "run_id": "VARCHAR", "computed_at": "TIMESTAMP", "packages": "MAP(VARCHAR, VARCHAR)"
}');

CREATE VIEW lineage_history AS
SELECT experiment, dataset, topic, reference, entered.asset, key, inputs, config,
    recipe -> 'settings' AS settings, recipe ->> 'prompt' AS prompt,
    recipe -> 'model' ->> 'model' AS model, recipe -> 'model' ->> 'revision' AS model_revision,
    recipe -> 'model' ->> 'engine' AS engine,
    recipe -> 'encoder' ->> 'model' AS encoder, recipe -> 'encoder' ->> 'revision' AS encoder_revision,
    rows, counts, calls, seconds, cpu_seconds, model_seconds, packages,
    results.run_id AS computed_in_run, computed_at, entered.run_id, recorded_at, is_current,
    len(outdated_by) > 0 AS out_of_date
FROM _flagged('*') AS entered JOIN results USING (key);

CREATE VIEW lineage AS
SELECT experiment, dataset, topic, reference, asset, key, inputs, config, settings, prompt, model, model_revision, engine,
    encoder, encoder_revision, rows, counts, calls, seconds, cpu_seconds, model_seconds, packages, computed_in_run,
    computed_at, run_id, recorded_at, out_of_date
FROM lineage_history WHERE is_current;

-- Tokens count every reply that a result rests on. Calls and seconds are those spent when it was first computed.
CREATE VIEW costs AS
SELECT experiment, dataset, asset,
    sum(coalesce(counts['questions'], 0))::BIGINT AS questions,
    sum(coalesce(counts['model_calls'], 0))::BIGINT AS model_calls,
    sum(coalesce(counts['prompt_tokens'], 0))::BIGINT AS prompt_tokens,
    sum(coalesce(counts['completion_tokens'], 0))::BIGINT AS completion_tokens,
    sum(coalesce(counts['retries'], 0))::BIGINT AS retries,
    sum(coalesce(counts['fallbacks'], 0))::BIGINT AS fallbacks,
    sum(seconds) AS seconds, sum(cpu_seconds) AS cpu_seconds
FROM (SELECT DISTINCT ON (experiment, dataset, key) * FROM lineage)
GROUP BY ALL;

-- Each timeline sentence with the snippets behind it, and the article sentence behind each snippet.
-- They are those of its own chain, even where a run that stopped early has since made other snippets current.
CREATE VIEW timeline_sources AS
WITH chains AS (
    SELECT experiment, dataset, topic, reference, content,
        _content_behind(behind, 'milestones') AS milestones_content, _content_behind(behind, 'snippets') AS snippets_content
    FROM _ledger_rows('timelines') WHERE is_current
), cited AS (
    SELECT experiment, dataset, topic, reference, timelines.date, position, timelines.text, timelines.cluster_id,
        timelines.precision, snippets_content,
        cites IS NULL AND origin <> 'generated' AND len(sentences) = len(snippet_ids) AS is_extract,
        snippet_ids[list_position(sentences, timelines.text)] AS own, unnest(coalesce(cites, snippet_ids)) AS snippet_id
    FROM chains JOIN _stored('timelines') AS timelines USING (content)
    LEFT JOIN _stored('milestones') AS milestones ON milestones.content = milestones_content AND milestones.cluster_id = timelines.cluster_id
)
SELECT experiment, dataset, topic, reference, cited.date, position, cited.text, cluster_id, cited.snippet_id,
    snippets.text AS snippet, article_id, published, sentence, coalesce(source, snippets.text) AS source, cited.precision
FROM cited JOIN _stored('snippets') AS snippets ON snippets.content = snippets_content AND snippets.snippet_id = cited.snippet_id
-- An extracted sentence cites itself, and not the others of its day.
WHERE NOT (is_extract AND snippets.origin IN ('sentence', 'title')) OR cited.snippet_id = own;
