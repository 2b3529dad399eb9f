-- A template, run for each asset: every result that was ever current, and those that are now.

CREATE VIEW {asset}_history AS
SELECT {unit}, {columns}, key, config, run_id, recorded_at, is_current
FROM _ledger_rows('{asset}') JOIN _stored('{asset}') AS stored USING (content);

CREATE VIEW {asset} AS
SELECT {unit}, {columns} FROM {asset}_history WHERE is_current;
