-- What was imported. Names that start with an underscore are plumbing, and may change.

CREATE MACRO _stored(asset) AS TABLE
SELECT * EXCLUDE (filename), filename[-40:-9] AS content
FROM read_parquet(in_workspace('results/' || asset || '/*.parquet'), filename = true, union_by_name = true, hive_partitioning = false);

-- Many small JSON files, as the fields that `shape` names. read_json would take a large buffer for each file.
CREATE MACRO _objects(pattern, shape) AS TABLE
SELECT unnest(json_transform(
    CASE WHEN json_valid(text) THEN text ELSE error(filename || ' is damaged. Run this query with `tls sql`, which sets it aside') END,
    shape
))
FROM (SELECT filename, try(decode(content)) AS text FROM read_blob(in_workspace(pattern)) WHERE parse_filename(filename) <> '0.json');

CREATE VIEW _imports AS
SELECT *, entry = max(entry) OVER (PARTITION BY dataset) AS is_current
FROM read_parquet(in_workspace('ledger/imports/*.parquet'), union_by_name = true, hive_partitioning = false);

CREATE VIEW tasks AS
SELECT dataset, topic, reference, window_start, window_end, margin_days, l, k, keywords, articles
FROM _imports WHERE is_current;

CREATE VIEW corpus_history AS
SELECT dataset, topic, article_id, published, title, text, sentences, tags, url, language, doubtful_day, recorded_at, is_current
FROM (SELECT DISTINCT dataset, topic, corpus_content AS content, recorded_at, is_current FROM _imports)
JOIN _stored('corpus') AS stored USING (content);

CREATE VIEW corpus AS
SELECT dataset, topic, article_id, published, title, text, sentences, tags, url, language, doubtful_day FROM corpus_history WHERE is_current;

CREATE VIEW reference_timelines_history AS
SELECT dataset, topic, reference, date, generate_subscripts(sentences, 1) - 1 AS position, unnest(sentences) AS text,
    recorded_at, is_current
FROM _imports JOIN _stored('references') ON content = reference_content;

CREATE VIEW reference_timelines AS
SELECT dataset, topic, reference, date, position, text FROM reference_timelines_history WHERE is_current;

-- Every version of a person's chronology. A row with the action 'through' ends a span of days that they have settled.
CREATE VIEW edits_history AS
WITH versions AS (
    SELECT dataset, topic, origin AS file, recorded_at, entry = max(entry) OVER (PARTITION BY dataset, topic) AS is_current,
        json_transform(document, '{
            "version": "INTEGER", "settled": [["DATE"]],
            "entries": [{"id": "VARCHAR", "date": "DATE", "precision": "VARCHAR", "text": "VARCHAR", "note": "VARCHAR",
                         "status": "VARCHAR", "dropped": "BOOLEAN",
                         "sources": [{"name": "VARCHAR", "article_id": "VARCHAR", "url": "VARCHAR", "sentences": ["VARCHAR"]}]}]
        }') AS document
    FROM read_parquet(in_workspace('ledger/chronologies/*.parquet'), hive_partitioning = false)
    JOIN _stored('chronology') USING (content) WHERE experiment IS NULL
)
SELECT dataset, topic, nullif(e.date, '0001-01-01') AS date,
    CASE WHEN e.dropped THEN 'drop' WHEN e.status = 'person' THEN 'pin' ELSE 'keep' END AS action,
    nullif(replace(e.text, chr(10), ' '), '') AS text, e.precision, nullif(e.note, '') AS note, e.sources, e.id,
    document.version, file, recorded_at, is_current
FROM versions, unnest(document.entries) AS entries(e)
UNION ALL BY NAME
SELECT dataset, topic, span[2] AS date, 'through' AS action, document.version, file, recorded_at, is_current
FROM versions, unnest(document.settled) AS spans(span);

CREATE VIEW edits AS
SELECT dataset, topic, date, action, text, precision, note, sources, id, version FROM edits_history WHERE is_current;
