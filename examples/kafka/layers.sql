-- The classic layers of a real-time warehouse, as one job: ODS (raw) -> DWD (clean) -> DWS (summed).
-- It needs Kafka at localhost:9092 with the topics ods_orders, dwd_orders and dws_city_minutes.
--   weir run --state state examples/kafka/layers.sql
-- Then write lines such as this to ods_orders:
--   {"id": 1, "city": " 上海", "cents": 1250, "status": "PAID", "at": "2026-01-01 08:00:05"}
SET 'execution.checkpointing.interval' = '1 s';
SET 'table.exec.source.idle-timeout' = '1 min';
SET 'weir.bad-records.policy' = 'skip';

CREATE TABLE ods_orders (id BIGINT, city STRING, cents BIGINT, status STRING, `at` TIMESTAMP(3))
WITH ('connector' = 'kafka', 'properties.bootstrap.servers' = 'localhost:9092', 'topic' = 'ods_orders',
  'format' = 'json', 'scan.startup.mode' = 'earliest-offset');

CREATE TABLE dwd_orders (
  id BIGINT, city STRING, yuan DECIMAL(12, 2), paid_at TIMESTAMP(3),
  WATERMARK FOR paid_at AS paid_at - INTERVAL '5' SECOND
) WITH ('connector' = 'kafka', 'properties.bootstrap.servers' = 'localhost:9092', 'topic' = 'dwd_orders',
  'format' = 'json', 'scan.startup.mode' = 'earliest-offset',
  'sink.delivery-guarantee' = 'exactly-once', 'properties.isolation.level' = 'read_committed');

CREATE TABLE dws_city_minutes (
  city STRING, minute_start TIMESTAMP(3), orders BIGINT, yuan DECIMAL(38, 2),
  PRIMARY KEY (city, minute_start) NOT ENFORCED
) WITH ('connector' = 'upsert-kafka', 'properties.bootstrap.servers' = 'localhost:9092', 'topic' = 'dws_city_minutes',
  'key.format' = 'json', 'value.format' = 'json');

EXECUTE STATEMENT SET BEGIN
  INSERT INTO dwd_orders
  SELECT id, TRIM(city), CAST(cents / 100.0 AS DECIMAL(12, 2)), `at`
  FROM ods_orders WHERE status = 'PAID' AND `at` IS NOT NULL;

  INSERT INTO dws_city_minutes
  SELECT COALESCE(city, '?'), window_start, COUNT(*), SUM(yuan)
  FROM TABLE(TUMBLE(TABLE dwd_orders, DESCRIPTOR(paid_at), INTERVAL '1' MINUTE))
  GROUP BY COALESCE(city, '?'), window_start, window_end;
END;
