-- What became of each reference event, by the timeline and verdicts that its score came from.
-- An event is found or misdated exactly where the score counts a match. Otherwise `traces` say where it was lost.
-- With no judge, only its date is compared. With no traces, no stage is claimed.

CREATE VIEW reference_events AS
WITH scored AS (
    SELECT experiment, dataset, topic, reference, config, (settings -> 'metrics' ->> 'threshold')::DOUBLE AS threshold,
        _content_behind(behind, 'timelines') AS timeline_content, _content_behind(behind, 'reference') AS reference_content,
        _content_behind(behind, 'verdicts') AS scored_verdicts
    FROM _scored JOIN configs USING (config) WHERE NOT list_contains(outdated_by, 'reference')
), judged AS (
    SELECT experiment, dataset, topic, reference, config,
        _content_behind(behind, 'timelines') AS timeline_content, _content_behind(behind, 'reference') AS reference_content,
        any_value(content) FILTER (asset = 'verdicts') AS current_verdicts, any_value(content) FILTER (asset = 'traces') AS traces_content
    FROM (FROM _ledger_rows('verdicts') UNION ALL FROM _ledger_rows('traces')) WHERE is_current GROUP BY ALL
), runs AS MATERIALIZED (
    SELECT experiment, dataset, topic, reference, threshold, timeline_content, reference_content, traces_content,
        coalesce(scored_verdicts, current_verdicts) AS verdicts_content
    FROM scored LEFT JOIN judged USING (experiment, dataset, topic, reference, config, timeline_content, reference_content)
), events AS (
    SELECT content AS reference_content, date, array_to_string(sentences, ' ') AS text FROM _stored('references') WHERE len(sentences) > 0
), entries AS (
    SELECT content AS timeline_content, date, string_agg(text, ' ' ORDER BY position) AS text, true AS has_date
    FROM _stored('timelines') GROUP BY content, date
), matches AS (
    SELECT content AS verdicts_content, reference_date AS date, predicted_date, predicted_text, probability, label
    FROM _stored('verdicts') WHERE matched
    -- A date has several matches where a milestone is a sentence.
    QUALIFY 1 = row_number() OVER (PARTITION BY content, reference_date ORDER BY predicted_date <> reference_date, reference_index)
), denied AS (
    SELECT content AS verdicts_content, reference_date, list(predicted_text) AS denied_entries FROM _stored('verdicts') WHERE NOT label GROUP BY ALL
), searched AS (
    -- A text that a person has said is another event is no evidence.
    SELECT experiment, dataset, topic, reference, reference_date AS date, among, text, probability, stage, article_id, published, sentence, source,
        coalesce(list_bool_or([contains(entry, text) FOR entry IN denied_entries]), false) AS is_denied,
        coalesce(probability >= threshold, false) AND NOT is_denied AS tells
    FROM runs JOIN _stored('traces') ON content = traces_content LEFT JOIN denied USING (verdicts_content, reference_date)
), evidence AS (
    -- Of the texts that tell the event, the one that came furthest. If none does, the likeliest sentence of an article.
    SELECT experiment, dataset, topic, reference, date, text, probability, tells, stage, article_id, published, sentence, source
    FROM searched WHERE tells OR among = 'corpus' AND NOT is_denied
    QUALIFY 1 = row_number() OVER (
        PARTITION BY experiment, dataset, topic, reference, date
        ORDER BY tells DESC, list_position(['timelines', 'milestones', 'snippets', 'corpus'], among), probability DESC, text
    )
), searches AS (
    -- A search ends at its first sure Yes. If a label denies that one, the rest was never searched.
    SELECT experiment, dataset, topic, reference, date, bool_or(probability IS NULL OR is_denied AND probability >= 0.9) AS is_incomplete,
        (list(text ORDER BY probability DESC, text) FILTER (among = 'corpus' AND NOT is_denied))[:3] AS nearest
    FROM searched GROUP BY ALL
), outcomes AS (
    SELECT experiment, dataset, topic, reference, date, events.text,
        CASE
            WHEN threshold IS NULL AND has_date THEN 'date found'
            WHEN threshold IS NULL THEN 'date missed'
            WHEN matches.predicted_date = date THEN 'found'
            WHEN matches.predicted_date IS NOT NULL THEN 'misdated'
            WHEN tells THEN replace(stage, 'found', 'overlooked')
            WHEN traces_content IS NULL OR is_incomplete THEN 'missed'
            ELSE 'not found'
        END AS outcome,
        CASE WHEN threshold IS NULL AND has_date THEN date ELSE matches.predicted_date END AS predicted_date,
        CASE WHEN threshold IS NULL THEN entries.text ELSE coalesce(predicted_text, evidence.text) END AS evidence,
        CASE WHEN threshold IS NULL THEN 'dates' WHEN label THEN 'label' ELSE 'judge' END AS matched_by,
        CASE WHEN predicted_text IS NULL THEN evidence.probability ELSE matches.probability END AS probability,
        CASE WHEN predicted_text IS NULL AND article_id IS NOT NULL THEN struct_pack(article_id, published, sentence, source) END AS traced,
        CASE WHEN outcome = 'not found' THEN coalesce(nearest, []) END AS nearest
    FROM runs JOIN events USING (reference_content)
    LEFT JOIN entries USING (timeline_content, date)
    LEFT JOIN matches USING (verdicts_content, date)
    LEFT JOIN evidence USING (experiment, dataset, topic, reference, date)
    LEFT JOIN searches USING (experiment, dataset, topic, reference, date)
), cited AS (
    -- Where the evidence is an entry, its article is the first that the entry cites.
    SELECT experiment, dataset, topic, reference, outcomes.date,
        arg_min(struct_pack(article_id, published, sentence, source), (position, published, snippet_id)) AS cited
    FROM outcomes JOIN timeline_sources AS sources USING (experiment, dataset, topic, reference)
    WHERE outcome IN ('found', 'misdated', 'overlooked') AND sources.date = coalesce(predicted_date, outcomes.date) AND contains(evidence, sources.text)
    GROUP BY ALL
)
SELECT experiment, dataset, topic, reference, date, text, outcome, predicted_date, evidence, matched_by, probability,
    unnest(coalesce(traced, cited)), nearest
FROM outcomes LEFT JOIN cited USING (experiment, dataset, topic, reference, date);

CREATE VIEW missed_events AS
SELECT experiment, dataset, topic, reference, date, text, outcome AS stage, predicted_date, evidence, matched_by, probability,
    article_id, published, sentence, source, nearest
FROM reference_events WHERE outcome NOT IN ('found', 'date found');
