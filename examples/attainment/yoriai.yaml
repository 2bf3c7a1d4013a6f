# Actuals in two Genie spaces, one for each year, against a budget in Oracle.
timezone: Asia/Tokyo
agents:
  sales_2024: &space
    kind: genie
    description: 地域別・製品別の売上と販売台数。Sales by region and product
    period: {from: 2024-01-01, to: 2024-12-31}
    host: "${DATABRICKS_HOST}"
    token: "${DATABRICKS_TOKEN}"
    space_id: "${GENIE_SPACE_2024}"
    metrics:
      revenue: {ask: 売上金額の合計, unit: 円, target: budget, synonyms: [売上, 実績, sales]}
      units: {ask: 販売台数の合計, unit: 台}
  sales_2025:
    <<: *space
    period: {from: 2025-01-01, to: 2025-12-31}
    space_id: "${GENIE_SPACE_2025}"
  plan:
    kind: oracle
    driver: go-ora
    dsn: "${ORACLE_DSN}"
    user: yoriai
    password: "${ORACLE_PASSWORD}"
    tables: [budget]
    metrics:
      budget: {sql: SUM(amount), unit: 千円, synonyms: [予算]}

metrics:
  attainment: {formula: revenue / budget, unit: "%", synonyms: [達成率, 予算達成率]}
  average_price: {formula: revenue / units, unit: 円, synonyms: [平均単価]}

dimensions:
  region: {columns: [sales_2024.region, sales_2025.region, plan.BUDGET.REGION], synonyms: [地域]}
  product: {columns: [sales_2024.product, sales_2025.product], synonyms: [製品]}
