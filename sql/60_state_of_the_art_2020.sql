-- The tables of Gholipour Ghalandari and Ifrim 2020, over whatever has been run.

-- Sentences and mentions come from any experiment whose snippets are sentences, and are NULL until one has run.
CREATE VIEW _sentence_runs AS
SELECT dataset, topic, arg_min(content, experiment) AS content
FROM _ledger_rows('snippets') JOIN configs USING (config)
WHERE is_current AND (settings -> 'snippets' ->> 'strategy') = 'sentences' GROUP BY ALL;

-- For each dataset, a text that changes whenever its `task_statistics` may.
CREATE VIEW _task_statistics_inputs AS
SELECT dataset, concat(any_value(entry), string_agg(content, '' ORDER BY topic)) AS inputs
FROM _imports LEFT JOIN _sentence_runs USING (dataset, topic) WHERE is_current GROUP BY dataset;

CREATE VIEW task_statistics AS
WITH sentences AS MATERIALIZED (
    SELECT dataset, topic, reference, mentions
    FROM _sentence_runs JOIN _stored('snippets') USING (content) JOIN tasks USING (dataset, topic)
    WHERE origin = 'sentence' AND published BETWEEN window_start AND window_end
), published AS MATERIALIZED (
    SELECT dataset, topic, reference, published AS date, count(*) AS articles
    FROM corpus JOIN tasks USING (dataset, topic) WHERE published BETWEEN window_start AND window_end
    GROUP BY dataset, topic, reference, published
), mentioned AS (
    SELECT DISTINCT dataset, topic, reference, try_cast(value AS DATE) AS date
    FROM (SELECT dataset, topic, reference, unnest(mentions) AS value FROM sentences) WHERE length(value) = 10
), coverage AS (
    SELECT dataset, topic, reference, max(date) - min(date) AS duration,
        avg((published.articles IS NOT NULL)::INTEGER) AS dates_published,
        avg(coalesce(is_mentioned, 0)) AS dates_mentioned
    FROM (SELECT DISTINCT dataset, topic, reference, date FROM reference_timelines)
    LEFT JOIN published USING (dataset, topic, reference, date)
    LEFT JOIN (SELECT *, 1 AS is_mentioned FROM mentioned) USING (dataset, topic, reference, date)
    GROUP BY ALL
)
SELECT dataset, topic, reference, coalesce(documents, 0) AS documents, sentences, publication_dates, duration, l,
    k, l * k AS m, m / sentences AS compression_sentences, l / publication_dates AS compression_dates, dates_published,
    CASE WHEN sentences IS NOT NULL THEN dates_mentioned END AS dates_mentioned
FROM tasks JOIN coverage USING (dataset, topic, reference)
LEFT JOIN (
    SELECT dataset, topic, reference, sum(articles)::BIGINT AS documents, count(*) AS publication_dates FROM published GROUP BY ALL
) USING (dataset, topic, reference)
LEFT JOIN (SELECT dataset, topic, reference, count(*) AS sentences FROM sentences GROUP BY ALL) USING (dataset, topic, reference);

-- Tables 2 and 3.
CREATE VIEW dataset_statistics AS
SELECT dataset, count(DISTINCT topic) AS topics, count(*) AS timelines,
    avg(COLUMNS([
        'documents', 'sentences', 'publication_dates', 'duration', 'l', 'k', 'm', 'compression_sentences', 'compression_dates',
        'dates_published', 'dates_mentioned'
    ]))
FROM task_statistics GROUP BY dataset ORDER BY dataset;

-- Approximate randomization by task against the paper's three baselines, two-sided and uncorrected as there.
CREATE VIEW baseline_significance AS
WITH holding AS (SELECT experiment, dataset FROM _leaderboard WHERE NOT out_of_date)
SELECT experiment, baseline, dataset, metric, difference, p
FROM _statistics('baseline_tests') SEMI JOIN holding USING (experiment, dataset)
SEMI JOIN (SELECT experiment AS baseline, dataset FROM holding) USING (baseline, dataset)
ORDER BY dataset, experiment, baseline, metric;

-- Table 4. A mark is a significant gain (p < 0.05) over: * tran, • clust, † martschat.
CREATE VIEW main_results AS
WITH marks AS (
    SELECT experiment, dataset,
        string_agg(mark, '' ORDER BY baseline DESC) FILTER (metric = 'ar1') AS ar1_marks,
        string_agg(mark, '' ORDER BY baseline DESC) FILTER (metric = 'ar2') AS ar2_marks,
        string_agg(mark, '' ORDER BY baseline DESC) FILTER (metric = 'date_f1') AS date_f1_marks
    FROM baseline_significance JOIN (VALUES ('tran', '*'), ('clust', '•'), ('martschat', '†')) AS known(baseline, mark) USING (baseline)
    WHERE difference > 0 AND p < 0.05 GROUP BY ALL
)
SELECT dataset, experiment, tasks, ar1, ar1_marks, ar2, ar2_marks, date_f1, date_f1_marks, flags
FROM leaderboard LEFT JOIN marks USING (experiment, dataset) ORDER BY dataset, ranked DESC, ar1 DESC, experiment;

-- Table 5: the share of neighbouring entries that are one day apart. The references' row has no experiment.
CREATE VIEW adjacent_dates AS
WITH days AS (
    SELECT experiment, dataset, topic, reference, date FROM timelines
    UNION SELECT NULL, dataset, topic, reference, date FROM reference_timelines
), gaps AS (
    SELECT *, date - lag(date) OVER (PARTITION BY experiment, dataset, topic, reference ORDER BY date) AS gap FROM days
)
SELECT dataset, experiment, avg(share) AS adjacent_ratio
FROM (SELECT experiment, dataset, topic, reference, avg((gap = 1)::INTEGER) AS share FROM gaps GROUP BY ALL)
GROUP BY ALL ORDER BY dataset, experiment NULLS FIRST;

-- Tables 6 and 7.
CREATE VIEW strategy_comparison AS
SELECT dataset, settings -> 'clusters' ->> 'strategy' AS approach, settings -> 'clusters' ->> 'ranker' AS ranker,
    settings -> 'clusters' ->> 'candidates' AS candidates, (settings -> 'clusters' ->> 'lead')::INTEGER AS lead,
    coalesce(settings -> 'milestones' ->> 'summarizer', settings -> 'milestones' ->> 'strategy') AS summarizer,
    ar1, ar2, date_f1, experiment, tasks, flags
FROM leaderboard JOIN configs USING (config) WHERE approach IN ('dates', 'markov') ORDER BY ALL;

-- Table 8: Spearman's correlation of AR-1 with each property of the tasks.
CREATE VIEW task_correlations AS
SELECT dataset, experiment, property, tasks, spearman, significant, p
FROM _statistics('correlations') SEMI JOIN (FROM _leaderboard WHERE NOT out_of_date) USING (experiment, dataset)
ORDER BY dataset, experiment, property;

-- Every stage after `timelines` evaluates the method, and is no part of its cost.
CREATE MACRO _is_method_stage(asset) AS _stage_order(asset) <= _stage_order('timelines');

-- Table 9: `seconds` covers all stages, and `method_seconds` leaves out judging and scoring.
-- A stage that experiments share counts for each of them.
CREATE VIEW running_times AS
SELECT dataset, experiment, sum(seconds) AS seconds, sum(cpu_seconds) AS cpu_seconds,
    sum(seconds) / any_value(topics) AS seconds_per_topic, sum(seconds) FILTER (_is_method_stage(asset)) AS method_seconds
FROM costs JOIN (
    SELECT experiment, dataset, count(DISTINCT topic) AS topics FROM _ledger_rows('timelines') WHERE is_current GROUP BY ALL
) USING (experiment, dataset)
GROUP BY ALL ORDER BY dataset, experiment;
