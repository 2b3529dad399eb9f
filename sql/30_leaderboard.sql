-- The scores of each task, and of each experiment on a dataset. warehouse/statistics.py computes the averages.

CREATE MACRO _statistics(name) AS TABLE
FROM read_parquet(in_workspace('statistics/' || name || '.parquet'), hive_partitioning = false);

-- Flags are lists until a public view prints them.
CREATE MACRO _flag_if(condition, flag) AS CASE WHEN condition THEN [flag] ELSE [] END;
CREATE MACRO _all_flags(flags) AS list_sort(list_distinct(flatten(list(flags))));
CREATE MACRO _printed(flags) AS nullif(array_to_string(flags, '; '), '');

CREATE MACRO _hash_of_scores(topic, reference, content) AS md5(string_agg(content, '' ORDER BY topic, reference));

-- Only tasks that were run under the experiment's latest configuration count, so a row never mixes two.
CREATE VIEW _scored AS
SELECT * FROM _flagged('metrics')
QUALIFY is_current AND config = arg_max(config, entry) OVER (PARTITION BY experiment, dataset);

CREATE VIEW _score_columns AS
SELECT content,
    any_value(value) FILTER (metric = 'ar1') AS ar1,
    any_value(value) FILTER (metric = 'ar1_p') AS ar1_p,
    any_value(value) FILTER (metric = 'ar1_r') AS ar1_r,
    any_value(value) FILTER (metric = 'ar2') AS ar2,
    any_value(value) FILTER (metric = 'ar2_p') AS ar2_p,
    any_value(value) FILTER (metric = 'ar2_r') AS ar2_r,
    any_value(value) FILTER (metric = 'date_f1') AS date_f1,
    any_value(value) FILTER (metric = 'date_p') AS date_p,
    any_value(value) FILTER (metric = 'date_r') AS date_r,
    any_value(value) FILTER (metric = 'sa_score') AS sa_score,
    any_value(value) FILTER (metric = 'sa_date_f1') AS sa_date_f1,
    any_value(value) FILTER (metric = 'sa_date_p') AS sa_date_p,
    any_value(value) FILTER (metric = 'sa_date_r') AS sa_date_r,
    any_value(value) FILTER (metric = 'sa_rouge1') AS sa_rouge1,
    any_value(value) FILTER (metric = 'sa_rouge2') AS sa_rouge2,
    any_value(value) FILTER (metric = 'sta_rouge1') AS sta_rouge1,
    any_value(value) FILTER (metric = 'sta_rouge2') AS sta_rouge2,
    any_value(value) FILTER (metric = 'ce') AS ce,
    any_value(value) FILTER (metric = 'dace') AS dace,
    any_value(value) FILTER (metric = 'unknown_verdicts') AS unknown_verdicts,
    any_value(value) FILTER (metric = 'length_ratio') AS length_ratio,
    any_value(signature) FILTER (metric = 'ar1') AS rouge_signature,
    any_value(signature) FILTER (metric = 'sa_score') AS sa_signature
FROM _stored('metrics') GROUP BY content;

CREATE VIEW task_scores AS
SELECT experiment, dataset, topic, reference, flags, config, ar1, ar1_p, ar1_r, ar2, ar2_p, ar2_r, date_f1, date_p, date_r,
    sa_score, sa_date_f1, sa_date_p, sa_date_r, sa_rouge1, sa_rouge2, sta_rouge1, sta_rouge2, ce, dace, unknown_verdicts,
    rouge_signature, sa_signature, length_ratio
FROM _scored JOIN _score_columns USING (content);

-- The stored averages with the flags that hold now. If a run was killed between its scores and their averages, the
-- earlier averages are out of date until the next command.
CREATE VIEW _leaderboard AS
WITH counted AS (
    SELECT experiment, dataset, any_value(config) AS config, _all_flags(flags) AS task_flags,
        _hash_of_scores(topic, reference, content) AS scores_now
    FROM _scored WHERE content IS NOT NULL GROUP BY experiment, dataset
), averaged AS (
    SELECT *, scores <> scores_now OR list_contains(task_flags, 'out of date') AS out_of_date
    FROM counted JOIN _statistics('averages') USING (experiment, dataset)
    JOIN (SELECT dataset, count(reference) AS tasks_total FROM tasks GROUP BY dataset) USING (dataset)
    WHERE moment IS NULL
)
SELECT * REPLACE (
    ranked AND NOT out_of_date AS ranked,
    list_sort(list_distinct(task_flags || _flag_if(out_of_date, 'out of date')))
        || _flag_if(tasks < tasks_total, 'part of the dataset') || flags
        || _flag_if(min(rouge_signature) OVER peers <> max(rouge_signature) OVER peers, 'ROUGE signatures differ')
        || _flag_if(sa_signature IS NOT NULL AND min(sa_signature) OVER peers <> max(sa_signature) OVER peers, 'judge signatures differ')
        AS flags
)
FROM averaged WINDOW peers AS (PARTITION BY dataset);

CREATE VIEW leaderboard AS
SELECT experiment, dataset, tasks, tasks_total, ar1, ar2, date_f1, sa_score, sa_date_f1, sa_rouge1, sa_rouge2,
    sta_rouge1, sta_rouge2, ce, dace, unknown_verdicts, _printed(flags) AS flags, rouge_signature, sa_signature, config,
    ce_source, ranked
FROM _leaderboard ORDER BY dataset, ranked DESC, ar1 DESC, experiment;
