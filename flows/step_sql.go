package flows

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// Limits of one query.
const (
	defaultSQLRows = 1000
	maxSQLRows     = 100_000
	sqlLimit       = 30 * time.Second
)

// sqlStep reads a database. Each ${…} of its query is a bound parameter.
type sqlStep struct {
	name, database string
	query          template
	columns        []reading
	rows           int
}

func parseSQL(p *parser, own config.Node, options config.Keys) action {
	s := &sqlStep{name: p.declare(own), rows: defaultSQLRows}
	options["database"], options["query"] = config.Into(&s.database, config.Node.Text), p.into(&s.query)
	options["limit"] = func(n config.Node) { s.rows = min(n.Count(1), maxSQLRows) }
	options["columns"] = func(n config.Node) {
		for _, pair := range n.Pairs() {
			s.columns = append(s.columns, p.reading(pair, "column"))
		}
	}
	return s
}

var oneSelect = regexp.MustCompile(`(?is)^\s*(select|with)\b[^;]*;?\s*$`)

func (s *sqlStep) finish(p *parser, n config.Node) {
	known := slices.Sorted(maps.Keys(p.site.Databases))
	if s.database == "" && len(known) == 1 {
		s.database = known[0]
	}
	if !slices.Contains(known, s.database) {
		n.Problem("database must be one of those under databases in the site file: %v", known)
	}
	if !oneSelect.MatchString(s.query.source) || s.columns == nil {
		n.Problem("sql needs columns, and a query that is one SELECT")
	}
	for i := range s.query.codes {
		if strings.Count(strings.Join(s.query.texts[:i+1], ""), "'")%2 == 1 {
			n.Problem("a ${…} in a query is a bound parameter, so it takes no quotes")
		}
	}
}

func (s *sqlStep) records() (string, []string) { return s.name, namesOf(s.columns) }

func (s *sqlStep) run(ctx context.Context, r *run) error {
	ctx, cancel := context.WithTimeout(ctx, actions.Limit(ctx, sqlLimit))
	defer cancel()
	e, parameters := r.evaluator(), []any{}
	for i := range s.query.codes {
		parameters = append(parameters, plain(e.value(s.query.part(i))))
	}
	database, err := r.Desk.Database(ctx, s.database)
	if err := firstOf(e.err, err); err != nil {
		return err
	}
	headers, rows, err := database.Query(ctx, s.query.texts, parameters, s.rows)
	if err != nil {
		return err
	}
	for i, row := range rows {
		rows[i] = make([]string, len(s.columns))
		for at, column := range s.columns {
			from := slices.IndexFunc(headers, func(header string) bool { return strings.EqualFold(header, column.caption) })
			if from < 0 {
				return fault.New(fault.NotFound, "the query gives no column %q", column.caption).WithCandidates(headers)
			}
			rows[i][at] = row[from]
		}
	}
	r.variables[s.name], err = recordsOf(s.columns, rows, machine)
	return err
}
