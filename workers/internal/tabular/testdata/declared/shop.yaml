# Declarations over ../shop.json. Order 12 and the customer Chiba never count.
where:
  orders: id <> 12
  customers: COALESCE(del_flg, 0) = 0
metrics:
  revenue:
    sql: SUM(order_lines.quantity * products.price)
    where: orders.status <> 'cancelled'
    date: orders.ordered
    unit: 円
  gross: {sql: SUM(quantity * price), unit: 円}
  net: {sql: SUM(quantity * price * (1 - 0.93)), unit: 円}
  units: {sql: SUM(quantity)}
  fees: {sql: SUM(orders.fee), table: order_lines}
  paid_fees: {sql: SUM(fee), where: status = 'paid' OR status IS NULL}
  line_count: {sql: COUNT(*), table: order_lines}
  with_status: {sql: COUNT(orders.status)}
  large_orders: {sql: COUNT(*) FILTER (WHERE fee >= 300), table: orders}
  buyers: {sql: COUNT(DISTINCT orders.customer_id), table: order_lines}
  mean_line: {sql: AVG(quantity * price), unit: 円}
  middle_line: {sql: MEDIAN(quantity * price * (1 - 0.93)), unit: 円}
  size: {sql: "COUNT(DISTINCT CASE WHEN quantity > 1 AND quantity < 8 THEN 'mid' ELSE 'other' END)"}
  dearest: {sql: MAX(products.price), table: order_lines}
  fee_per_unit: {sql: "SUM(orders.fee) / NULLIF(SUM(order_lines.quantity), 0)"}
  on_hand: {sql: SUM(on_hand * 2)}
  low_stock: {sql: SUM(on_hand), where: on_hand < 5}
  rivets: {sql: SUM(on_hand), where: item = 'rivet'}
