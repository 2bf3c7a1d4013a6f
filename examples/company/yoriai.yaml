# What the retailer's figures mean. README.md describes the data.
agents:
  sales:
    kind: sql
    driver: sqlite
    dsn: files/sales.sqlite
    relationships:
      - {from: orders.cust_cd, to: customers.cust_cd}
    where:
      orders: deleted_at IS NULL
      customers: del_flg = 0
    metrics:
      revenue:
        sql: SUM(order_lines.quantity * order_lines.unit_price * (1 - order_lines.discount))
        where: &kept orders.status <> 'cancelled'
        unit: 円
        target: budget
        synonyms: [売上, sales, 実績, actual]
      cost: {sql: SUM(order_lines.quantity * products.unit_cost), where: *kept, unit: 円}
      units_sold: {sql: SUM(order_lines.quantity), where: *kept, synonyms: [販売数量]}
      average_discount: {sql: AVG(order_lines.discount), where: *kept, synonyms: [平均値引率]}
      orders: {sql: COUNT(orders.order_id), where: *kept, synonyms: [注文件数]}
      buyers: {sql: COUNT(DISTINCT orders.cust_cd), where: *kept, synonyms: [購入顧客数]}
      new_customers: {sql: COUNT(customers.cust_cd), date: customers.reg_ymd, synonyms: [新規顧客数]}
    synonyms:
      reason: [返品理由]
      新宿店: [Shinjuku]
  plan:
    kind: files
    path: files/budget_fy2026.xlsx
    unpivot: {names: [年月], value: 予算, keep: [合計]}
    metrics:
      budget: {sql: SUM(予算), unit: 千円, synonyms: [予算, 売上予算]}
  expenses: {kind: files, path: files/expenses/*.csv}
  staff: {kind: files, path: files/headcount_overtime.csv}
  inventory: {kind: files, path: files/inventory_snapshot.csv}
  policies: {kind: documents, path: files/policies}

metrics:
  gross_profit: {formula: revenue - cost, unit: 円, synonyms: [粗利]}
  gross_margin: {formula: gross_profit / revenue, unit: "%", synonyms: [粗利率]}
  order_value: {formula: revenue / orders, unit: 円, synonyms: [客単価]}
  attainment: {formula: revenue / budget, unit: "%", synonyms: [達成率, 予算達成率]}

dimensions:
  store: {columns: [sales.stores.store_name, plan.店舗], synonyms: [店舗]}
  region: {columns: [sales.stores.region], synonyms: [地域]}
  product: {columns: [sales.products.product_name, inventory.product_name], synonyms: [商品]}
  category: {columns: [sales.products.category], synonyms: [カテゴリ]}
