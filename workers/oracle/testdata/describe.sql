SELECT SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA') FROM dual

SELECT c.table_name, t.comments, c.column_name, m.comments, c.data_type, c.data_scale
FROM all_tab_columns c
LEFT JOIN all_tab_comments t ON t.owner = c.owner AND t.table_name = c.table_name
LEFT JOIN all_col_comments m ON m.owner = c.owner AND m.table_name = c.table_name AND m.column_name = c.column_name
WHERE c.owner = :owner_name AND c.table_name = :table_name ORDER BY c.column_id

SELECT 1 FROM "STOCK" WHERE 1 = 0

SELECT f.table_name, f.column_name, p.owner, p.table_name, p.column_name, k.constraint_name
FROM all_constraints k
JOIN all_cons_columns f ON f.owner = k.owner AND f.constraint_name = k.constraint_name
JOIN all_cons_columns p ON p.owner = k.r_owner AND p.constraint_name = k.r_constraint_name AND p.position = f.position
WHERE k.owner = :owner_name AND k.constraint_type = 'R'
ORDER BY k.constraint_name, f.position

SELECT COUNT(*) FROM "STOCK"

SELECT COUNT(CASE WHEN "PRODUCT_ID" <> ROUND("PRODUCT_ID") THEN 1 END) FROM (SELECT "PRODUCT_ID" FROM "STOCK" FETCH FIRST 500000 ROWS ONLY) sampled

SELECT MIN("ZAIKO_SU"), MAX("ZAIKO_SU") FROM (SELECT "ZAIKO_SU" FROM "STOCK" FETCH FIRST 500000 ROWS ONLY) sampled

SELECT "PRODUCT_ID", COUNT(*) FROM (SELECT "PRODUCT_ID" FROM "STOCK" FETCH FIRST 500000 ROWS ONLY) sampled WHERE "PRODUCT_ID" IS NOT NULL GROUP BY "PRODUCT_ID" ORDER BY 2 DESC, 1

SELECT "SITE", COUNT(*) FROM (SELECT "SITE" FROM "STOCK" FETCH FIRST 500000 ROWS ONLY) sampled WHERE "SITE" IS NOT NULL GROUP BY "SITE" ORDER BY 2 DESC, 1

SELECT DISTINCT TRUNC("COUNTED_ON") FROM "STOCK" ORDER BY 1

SELECT COUNT(*) - COUNT("PRODUCT_ID"), COUNT(*) - COUNT("SITE"), COUNT(*) - COUNT("ZAIKO_SU") FROM "STOCK"

SELECT privilege FROM session_privs
WHERE privilege NOT IN ('CREATE SESSION', 'ALTER SESSION', 'SET CONTAINER') AND privilege NOT LIKE 'READ %' ORDER BY 1

SELECT DISTINCT privilege || ' ON ' || table_schema || '.' || table_name FROM all_tab_privs
WHERE (grantee = SYS_CONTEXT('USERENV', 'SESSION_USER') OR grantee IN (SELECT role FROM session_roles))
AND privilege IN ('INSERT', 'UPDATE', 'DELETE', 'ALTER', 'EXECUTE')
AND table_name NOT LIKE 'DBMS_CLOUD%' AND table_name NOT LIKE 'DBMS_VECTOR%' ORDER BY 1

SELECT table_name FROM user_tables WHERE table_name NOT LIKE '%$%' ORDER BY 1
