-- The rows behind shop.json. There is no index, and some keys are null or refer to nothing.
CREATE TABLE customers (id integer, name text, region text, active boolean, member text, del_flg integer);
INSERT INTO customers VALUES
  (1, 'Aoki', 'East', TRUE, 'Y', 0),
  (2, 'Baba', 'West', FALSE, 'N', NULL),
  (3, 'Chiba', '', TRUE, 'N', 1),
  (4, 'Doi', NULL, NULL, NULL, 0),
  (NULL, 'Endo', 'East', FALSE, 'Y', 0);

CREATE TABLE orders (id integer, customer_id integer, ordered date, status text, fee integer);
INSERT INTO orders VALUES
  (10, 1, '2023-12-31', 'paid', 500),
  (11, 1, '2024-01-01', 'cancelled', 100),
  (12, 2, '2024-02-01', 'cancelled', 200),
  (13, NULL, '2024-02-02', 'paid', 400),
  (14, 99, '2024-02-03', 'void', 300),
  (15, 1, '2024-02-04', NULL, 50);

CREATE TABLE products (maker text, model integer, name text, price integer);
INSERT INTO products VALUES ('A', 1, 'nut', 10), ('A', 2, 'bolt', 20), ('B', 1, 'washer', 30), ('B', 2, 'screw', 40);

CREATE TABLE order_lines (order_id integer, line integer, maker text, model integer, quantity integer);
INSERT INTO order_lines VALUES
  (10, 1, 'A', 1, 1),
  (11, 1, 'A', 1, 2),
  (11, 2, 'B', 2, 4),
  (12, 1, 'A', NULL, 8),
  (13, 1, 'B', 2, 16);

CREATE TABLE reviews (customer_code text);
INSERT INTO reviews VALUES ('1'), ('01'), (NULL);

CREATE TABLE stock (day date, item text, on_hand integer, reorder_at integer);
INSERT INTO stock VALUES
  ('2024-01-31', 'nut', 2, 5), ('2024-01-31', 'bolt', 3, 5), ('2024-01-31', 'rivet', 7, 1),
  ('2024-02-29', 'nut', 20, 5), ('2024-02-29', 'bolt', 30, 5);

CREATE TABLE events (id integer, due date, stamp timestamp, iso text, slashes text, digits integer, ym text, fy integer, y integer, m integer);
INSERT INTO events VALUES
  (1, '2024-03-31', '2024-03-31 10:00:00', '2024-03-31 10:00', '2024/03/31', 20240331, '2024-03', 2023, 2024, 3),
  (2, '2024-03-31', '2024-04-01 00:00:00', '2024-04-01 00:00', '2024/04/01', 20240401, '2024-04', 2024, 2024, 4),
  (3, '9999-12-31', NULL, '', '', NULL, '', NULL, NULL, NULL);
