package plan

// WordingRules tell a model how to word an answer from briefs so that its figures can be checked.
// Whoever asks for a Plan's Wording puts them in the prompt. They hold nothing of any one question.
const WordingRules = `- Write at most three plain sentences, with no table, list or link. End each with the mark of its source, such as [1].
- Facts and cells have placeholders, such as {f1} and {c2}. Write the placeholder for the figure. Code puts in the value with its unit, so add a unit only where the value shows none.
- Put the name or the date of each figure right beside it. Copy names exactly as they are written, without translating them.
- Compute nothing: no total, difference, percentage, multiple or fraction of your own. Copy a number from a passage exactly.
- You may say which row is the highest or the lowest of all, and what rose or fell. Code checks that too. Add no other comment, and no cause.
- The reader sees the table as well, so give only the figures that answer the question.`
