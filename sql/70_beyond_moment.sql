-- The tables and the figure of "Beyond Moment", over whatever has been run. A row is known by its settings, not its name.

CREATE VIEW _methods AS
SELECT _leaderboard.*, models['generator'] AS model,
    settings -> 'snippets' ->> 'strategy' AS extraction,
    settings -> 'clusters' ->> 'strategy' AS clustering,
    settings -> 'milestones' ->> 'strategy' AS writing,
    settings -> 'timelines' ->> 'strategy' AS selection,
    (settings -> 'timelines' ->> 'n')::DOUBLE AS n,
    -- NULL for a dataset that has no margin, where the setting changes nothing.
    CASE WHEN dataset IN (SELECT dataset FROM tasks WHERE margin_days > 0) THEN (settings -> 'task' ->> 'margin')::BOOLEAN END AS margin,
    -- The stages that take the place of the baseline's. NULL for a method that is neither it nor a change to it.
    CASE WHEN extraction IN ('event-line', 'arguments') AND clustering IN ('pair-checks', 'hdbscan') THEN concat_ws('+',
        CASE WHEN extraction = 'arguments' THEN 'S1' END, CASE WHEN clustering = 'hdbscan' THEN 'S2' END,
        CASE WHEN writing = 'abstract' THEN 'S3' END, CASE WHEN selection = 'hybrid' THEN 'S4' END
    ) END AS stages,
    CASE WHEN stages = '' THEN 'LLM-TLS' WHEN stages = 'S1+S2+S3+S4' THEN 'FS-LLM-TLS' WHEN stages IS NOT NULL THEN 'LLM-TLS + ' || stages
        WHEN selection = 'files' THEN experiment
        WHEN writing = 'written' THEN 'cascade'
        WHEN writing = 'trimmed' THEN CASE clustering WHEN 'events' THEN 'editorial' ELSE 'cascade-extractive' END
    END AS method
FROM _leaderboard JOIN configs USING (config);

-- The margin widens a task's window, and so its choice of days: rows with and without it are not quite the same task.
CREATE VIEW _paper_rows AS
SELECT * REPLACE (_printed(flags || _flag_if(
    margin IS NOT NULL AND count(DISTINCT margin) OVER (PARTITION BY dataset) > 1,
    CASE WHEN margin THEN 'with the margin' ELSE 'without the margin' END
)) AS flags)
FROM _methods WHERE method IS NOT NULL;

-- Table 1, with our own methods and the registered systems beside the paper's.
-- The paper's CE and DACE were counted by people. `ce_source` says whose ours are.
CREATE VIEW main_comparison AS
SELECT dataset, method, n, model, experiment, tasks, date_f1, ar1, ar2,
    sa_score, sa_date_f1, sa_rouge1, sa_rouge2, sta_rouge1, ce, dace, flags, ce_source
FROM _paper_rows WHERE stages IS NULL OR stages = '' OR (method = 'FS-LLM-TLS' AND n = 0.5)
ORDER BY dataset, method, experiment;

-- Table 2.
CREATE VIEW ablations AS
SELECT dataset, method, stages, n, model, experiment, tasks, date_f1, ar1, ar2,
    sa_score, sa_date_f1, sa_rouge1, sa_rouge2, sta_rouge1, ce, dace, flags, ce_source
FROM _paper_rows WHERE stages IS NOT NULL AND coalesce(n, 0.5) = 0.5 ORDER BY dataset, model, length(stages), stages, experiment;

-- Table 3. n = 1 is selection by size alone.
CREATE VIEW n_sweep AS
SELECT dataset, method, n, model, experiment, tasks, date_f1, ar1, ar2,
    sa_score, sa_date_f1, sa_rouge1, sa_rouge2, sta_rouge1, ce, dace, flags, ce_source
FROM _paper_rows WHERE contains(stages, 'S4') QUALIFY count(DISTINCT n) OVER (PARTITION BY dataset, method, model) > 1
ORDER BY dataset, method, model, n, experiment;

-- Tables 4 and 5.
CREATE VIEW model_comparison AS
SELECT dataset, method, model, experiment, tasks, date_f1, ar1, ar2,
    sa_score, sa_date_f1, sa_rouge1, sa_rouge2, sta_rouge1, ce, dace, flags, ce_source
FROM _paper_rows WHERE stages = '' OR (stages = 'S1+S2+S3+S4' AND n = 0.5) ORDER BY dataset, model, method DESC, experiment;

-- The rows of `cluster_sizes` for some topics, or for all if the list is empty.
CREATE MACRO _cluster_sizes(topics) AS TABLE
WITH sized AS MATERIALIZED (
    SELECT experiment, dataset, topic, reference, date, size,
        CASE settings -> 'clusters' ->> 'strategy' WHEN 'markov' THEN 'articles' ELSE 'snippets' END AS unit
    FROM _ledger_rows('clusters') JOIN configs USING (config) JOIN _stored('clusters') USING (content)
    WHERE is_current AND (settings -> 'clusters' ->> 'strategy') IN ('hdbscan', 'pair-checks', 'markov')
        AND (len(topics) = 0 OR list_contains(topics, topic))
), by_task AS (
    SELECT experiment, dataset, any_value(unit) AS unit, sizes.size, count(*) FILTER (sized.size = sizes.size) AS clusters,
        count(DISTINCT date) FILTER (sized.size >= sizes.size) >= any_value(l) AS filled
    FROM sized JOIN (SELECT DISTINCT experiment, dataset, size FROM sized) AS sizes USING (experiment, dataset)
    JOIN tasks USING (dataset, topic) WHERE tasks.reference IS NOT DISTINCT FROM sized.reference
    GROUP BY experiment, dataset, topic, sized.reference, sizes.size
)
SELECT experiment, dataset, size, sum(clusters)::BIGINT AS clusters,
    sum(clusters) / sum(sum(clusters)) OVER (PARTITION BY experiment, dataset) AS share, avg(filled::INTEGER) AS tasks_filled,
    any_value(unit) AS unit
FROM by_task GROUP BY experiment, dataset, size;

-- Figure 1. `tasks_filled` is the share of tasks that could fill their l dates from clusters of this size or more.
-- `unit` says what a size counts.
CREATE VIEW cluster_sizes AS
SELECT experiment, dataset, size, clusters, share, tasks_filled, unit FROM _cluster_sizes([]::VARCHAR[]) ORDER BY dataset, experiment, size;

-- What each stage cost, beside what the experiment scored. `is_method` is false for the stages that evaluate it.
CREATE VIEW scores_and_costs AS
SELECT experiment, dataset, ar1, date_f1, sa_score, sa_date_f1,
    asset, questions, model_calls, prompt_tokens, completion_tokens, fallbacks, seconds, _is_method_stage(asset) AS is_method
FROM costs LEFT JOIN leaderboard USING (experiment, dataset)
ORDER BY dataset, experiment, _stage_order(asset);
