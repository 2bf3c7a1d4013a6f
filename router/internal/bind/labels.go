package bind

import (
	"slices"
	"strings"

	"github.com/yoriai/yoriai/internal/meaning"
	"github.com/yoriai/yoriai/internal/query"
)

// labels returns the words for each name that the answer's text may use, where they differ from it. The table
// keeps the names, since programs read those.
func (b *binder) labels(d *draft) map[string]string {
	labels := map[string]string{}
	names := query.Names(b.query)
	for _, p := range d.parts {
		names = append(names, meaning.Uses(p.reading)...)
	}
	// A longer name comes first, so that it is replaced whole where a shorter one starts it.
	slices.SortFunc(names, func(x, y string) int { return len(y) - len(x) })
	var replacements []string
	for _, name := range names {
		if label := b.Declared().ColumnLabel(name, b.l); label != name && !query.IsGrain(name) {
			labels[name] = label
			// A title has a declared name's label already.
			if b.Declared().Label(name, b.l) == "" {
				replacements = append(replacements, name, label)
			}
		}
	}
	if len(labels) == 0 {
		return nil
	}
	if d.derivation != nil {
		replacer := strings.NewReplacer(replacements...)
		for _, figure := range d.derivation.Figures {
			if title := replacer.Replace(figure.Title); title != figure.Title {
				labels[figure.Title] = title
			}
		}
	}
	return labels
}
