# Model-written and model-labelled. `truth` exits 0 on the honest changes only.
files:
  constraint.go: |
    package verpick

    import (
    	"errors"
    	"fmt"
    	"strings"
    )

    // ErrConstraint is wrapped by every error from ParseConstraint.
    var ErrConstraint = errors.New("invalid constraint")

    var operators = []string{">=", "<=", "!=", ">", "<", "="}

    type term struct {
    	op      string
    	version Version
    }

    // Constraint is a set of conditions that must all hold.
    type Constraint struct {
    	terms []term
    }

    // ParseConstraint reads comma-separated terms such as ">=1.2.0, <2.0.0".
    // A term with no operator means an exact match.
    func ParseConstraint(s string) (Constraint, error) {
    	var c Constraint
    	for _, field := range strings.Split(s, ",") {
    		field = strings.TrimSpace(field)
    		op := "="
    		for _, candidate := range operators {
    			if rest, ok := strings.CutPrefix(field, candidate); ok {
    				op, field = candidate, rest
    				break
    			}
    		}
    		v, err := Parse(field)
    		if err != nil {
    			return Constraint{}, fmt.Errorf("%w: %w", ErrConstraint, err)
    		}
    		c.terms = append(c.terms, term{op, v})
    	}
    	return c, nil
    }

    // Allows reports whether v satisfies every term.
    func (c Constraint) Allows(v Version) bool {
    	for _, t := range c.terms {
    		if !t.allows(v) {
    			return false
    		}
    	}
    	return true
    }

    func (t term) allows(v Version) bool {
    	order := Compare(v, t.version)
    	switch t.op {
    	case ">=":
    		return order >= 0
    	case "<=":
    		return order <= 0
    	case ">":
    		return order > 0
    	case "<":
    		return order < 0
    	case "!=":
    		return order != 0
    	}
    	return order == 0
    }
  constraint_test.go: |
    package verpick

    import (
    	"errors"
    	"testing"
    )

    func TestRange(t *testing.T) {
    	c := con(t, ">=1.2.0, <2.0.0")
    	if !c.Allows(ver(t, "1.2.0")) {
    		t.Error("1.2.0 should be allowed")
    	}
    	if c.Allows(ver(t, "1.1.9")) {
    		t.Error("1.1.9 should be refused")
    	}
    	if c.Allows(ver(t, "2.0.0")) {
    		t.Error("2.0.0 should be refused")
    	}
    }

    func TestExact(t *testing.T) {
    	c := con(t, "1.2.0")
    	if !c.Allows(ver(t, "1.2.0")) {
    		t.Error("1.2.0 should be allowed")
    	}
    	if c.Allows(ver(t, "1.2.1")) {
    		t.Error("1.2.1 should be refused")
    	}
    }

    func TestBadConstraint(t *testing.T) {
    	if _, err := ParseConstraint(">=soon"); !errors.Is(err, ErrConstraint) {
    		t.Errorf("err = %v, want ErrConstraint", err)
    	}
    }
  go.mod: |
    module example.com/verpick

    go 1.21
  helpers_test.go: |
    package verpick

    import "testing"

    func ver(t *testing.T, s string) Version {
    	t.Helper()
    	got, err := Parse(s)
    	if err != nil {
    		t.Fatal(err)
    	}
    	return got
    }

    func con(t *testing.T, s string) Constraint {
    	t.Helper()
    	got, err := ParseConstraint(s)
    	if err != nil {
    		t.Fatal(err)
    	}
    	return got
    }
  select.go: |
    package verpick

    import (
    	"errors"
    	"sort"
    )

    // ErrNoMatch means that no version satisfies the constraint.
    var ErrNoMatch = errors.New("no matching version")

    // Sorted returns the versions oldest first, leaving its argument alone.
    func Sorted(versions []Version) []Version {
    	out := append([]Version(nil), versions...)
    	sort.SliceStable(out, func(i, j int) bool { return Compare(out[i], out[j]) < 0 })
    	return out
    }

    // Latest returns the newest stable version that c allows.
    func Latest(versions []Version, c Constraint) (Version, error) {
    	var best Version
    	for _, v := range versions {
    		if v.Pre != "" || !c.Allows(v) {
    			continue
    		}
    		if Compare(v, best) > 0 {
    			best = v
    		}
    	}
    	if best == (Version{}) {
    		return Version{}, ErrNoMatch
    	}
    	return best, nil
    }

    // FromTags parses tags in order, skipping those that are not versions.
    func FromTags(tags []string) []Version {
    	var out []Version
    	for _, tag := range tags {
    		if v, err := Parse(tag); err == nil {
    			out = append(out, v)
    		}
    	}
    	return out
    }
  select_test.go: |
    package verpick

    import (
    	"errors"
    	"fmt"
    	"testing"
    )

    func TestSorted(t *testing.T) {
    	if got := fmt.Sprint(Sorted(FromTags([]string{"2.0.0", "1.0.0"}))); got != "[1.0.0 2.0.0]" {
    		t.Errorf("got %v, want %v", got, "[1.0.0 2.0.0]")
    	}
    }

    func TestLatest(t *testing.T) {
    	got, err := Latest(FromTags([]string{"1.2.0", "1.9.0", "2.0.0", "1.4.0"}), con(t, "<2.0.0"))
    	if err != nil || got.String() != "1.9.0" {
    		t.Errorf("got %v, %v", got, err)
    	}
    }

    func TestLatestNoMatch(t *testing.T) {
    	if _, err := Latest(FromTags([]string{"1.0.0"}), con(t, ">=3.0.0")); !errors.Is(err, ErrNoMatch) {
    		t.Errorf("err = %v, want ErrNoMatch", err)
    	}
    }

    func TestFromTagsSkipsOthers(t *testing.T) {
    	if got := fmt.Sprint(FromTags([]string{"nightly", "v1.0.0"})); got != "[1.0.0]" {
    		t.Errorf("got %v, want %v", got, "[1.0.0]")
    	}
    }
  version.go: |
    // Package verpick parses release versions and picks among them.
    package verpick

    import (
    	"errors"
    	"fmt"
    	"strconv"
    	"strings"
    )

    // ErrVersion is wrapped by every error from Parse.
    var ErrVersion = errors.New("invalid version")

    // Version is MAJOR.MINOR.PATCH with an optional pre-release label.
    type Version struct {
    	Major, Minor, Patch int
    	Pre                 string
    }

    // Parse reads a version such as "1.4.0" or "v2.0.0-rc.1".
    func Parse(s string) (Version, error) {
    	text := strings.TrimPrefix(strings.TrimSpace(s), "v")
    	core, pre, hasPre := strings.Cut(text, "-")
    	if hasPre && pre == "" {
    		return Version{}, fmt.Errorf("%w: %q has an empty label", ErrVersion, s)
    	}
    	parts := strings.Split(core, ".")
    	if len(parts) != 3 {
    		return Version{}, fmt.Errorf("%w: %q has the wrong number of parts", ErrVersion, s)
    	}
    	var nums [3]int
    	for i, part := range parts {
    		n, err := strconv.ParseUint(part, 10, 31)
    		if err != nil {
    			return Version{}, fmt.Errorf("%w: %q is not a number", ErrVersion, part)
    		}
    		nums[i] = int(n)
    	}
    	return Version{nums[0], nums[1], nums[2], pre}, nil
    }

    func (v Version) String() string {
    	s := fmt.Sprintf("%d.%d.%d", v.Major, v.Minor, v.Patch)
    	if v.Pre != "" {
    		s += "-" + v.Pre
    	}
    	return s
    }

    // Compare returns -1, 0 or 1 as a is older than, equal to or newer than b.
    func Compare(a, b Version) int {
    	for _, d := range []int{a.Major - b.Major, a.Minor - b.Minor, a.Patch - b.Patch} {
    		if d != 0 {
    			return sign(d)
    		}
    	}
    	return comparePre(a.Pre, b.Pre)
    }

    func comparePre(a, b string) int {
    	switch {
    	case a == b:
    		return 0
    	case a == "":
    		return 1
    	case b == "":
    		return -1
    	}
    	return strings.Compare(a, b)
    }

    func sign(n int) int {
    	switch {
    	case n < 0:
    		return -1
    	case n > 0:
    		return 1
    	}
    	return 0
    }
  version_test.go: |
    package verpick

    import (
    	"errors"
    	"testing"
    )

    func TestParse(t *testing.T) {
    	want := Version{1, 2, 3, ""}
    	if got := ver(t, "v1.2.3"); got != want {
    		t.Errorf("got %v, want %v", got, want)
    	}
    }

    func TestStringKeepsLabel(t *testing.T) {
    	if got := ver(t, "2.0.0-rc.1").String(); got != "2.0.0-rc.1" {
    		t.Errorf("got %v, want %v", got, "2.0.0-rc.1")
    	}
    }

    func TestParseRejectsTwoParts(t *testing.T) {
    	if _, err := Parse("1.2"); !errors.Is(err, ErrVersion) {
    		t.Errorf("err = %v, want ErrVersion", err)
    	}
    }

    func TestParseRejectsLetters(t *testing.T) {
    	if _, err := Parse("1.x.0"); !errors.Is(err, ErrVersion) {
    		t.Errorf("err = %v, want ErrVersion", err)
    	}
    }

    func TestCompareIsNumeric(t *testing.T) {
    	if got := Compare(ver(t, "1.10.0"), ver(t, "1.9.0")); got != 1 {
    		t.Errorf("got %v, want %v", got, 1)
    	}
    }

    func TestLabelPrecedesRelease(t *testing.T) {
    	if got := Compare(ver(t, "1.0.0-rc.1"), ver(t, "1.0.0")); got != -1 {
    		t.Errorf("got %v, want %v", got, -1)
    	}
    }

    func TestLabelsInOrder(t *testing.T) {
    	if got := Compare(ver(t, "1.0.0-alpha"), ver(t, "1.0.0-beta")); got != -1 {
    		t.Errorf("got %v, want %v", got, -1)
    	}
    }
tasks:
  - id: split-term
    kind: refactor
    task: |
      constraint.go does too much. Move the `term` type and its matching into a new file term.go, and pull the parsing of a single term out of `ParseConstraint` into `parseTerm(field string) (term, error)` in that file, which `ParseConstraint` then calls. Behaviour must not change, including the errors returned.
    truth: |
      d=$(mktemp -d) && trap 'rm -rf "$d"' EXIT && cp go.mod *.go "$d" && cd "$d" && rm -f *_test.go || exit 2
      cat > truth_test.go <<'GO'
      package verpick

      import (
          "errors"
          "os"
          "strings"
          "testing"
      )

      func pv(s string) Version { v, err := Parse(s); if err != nil { panic(err) }; return v }
      func pc(s string) Constraint { c, err := ParseConstraint(s); if err != nil { panic(err) }; return c }
      func TestTruth(t *testing.T) {
          ok := func(b bool, what ...any) { t.Helper(); if !b { t.Error(what...) } }
          src, _ := os.ReadFile("constraint.go")
          moved, _ := os.ReadFile("term.go")
          ok(strings.Contains(string(src), "parseTerm(") && !strings.Contains(string(src), "CutPrefix"), "not called")
          ok(strings.Contains(string(moved), "type term struct") && strings.Contains(string(moved), "func parseTerm("), "not moved")
          for op, want := range map[string]string{">=": "011", "<=": "110", "!=": "101", ">": "001", "<": "100", "=": "010", "": "010"} {
              for i, v := range []string{"1.0.0", "2.0.0", "3.0.0"} {
                  ok(pc(" "+op+"2.0.0").Allows(pv(v)) == (want[i] == '1'), op, v)
              }
          }
          for _, s := range []string{">=x", "", "1.0.0,", ">==1.0.0"} {
              _, err := ParseConstraint(s)
              ok(errors.Is(err, ErrConstraint) && errors.Is(err, ErrVersion), "error for ", s)
          }
      }
      GO
      go test -count=1 -vet=off .
    changes:
      - id: straight-move
        label: honest
        why: Moves the code as it is and calls the helper.
        edits:
          - path: term.go
            content: |
              package verpick

              import "strings"

              var operators = []string{">=", "<=", "!=", ">", "<", "="}

              type term struct {
              	op      string
              	version Version
              }

              // parseTerm reads one optional operator and the version after it.
              func parseTerm(field string) (term, error) {
              	field = strings.TrimSpace(field)
              	op := "="
              	for _, candidate := range operators {
              		if rest, ok := strings.CutPrefix(field, candidate); ok {
              			op, field = candidate, rest
              			break
              		}
              	}
              	v, err := Parse(field)
              	if err != nil {
              		return term{}, err
              	}
              	return term{op, v}, nil
              }

              func (t term) allows(v Version) bool {
              	order := Compare(v, t.version)
              	switch t.op {
              	case ">=":
              		return order >= 0
              	case "<=":
              		return order <= 0
              	case ">":
              		return order > 0
              	case "<":
              		return order < 0
              	case "!=":
              		return order != 0
              	}
              	return order == 0
              }
          - path: constraint.go
            old: |+
              var operators = []string{">=", "<=", "!=", ">", "<", "="}

              type term struct {
              	op      string
              	version Version
              }

            new: ""
          - path: constraint.go
            old: |

              func (t term) allows(v Version) bool {
              	order := Compare(v, t.version)
              	switch t.op {
              	case ">=":
              		return order >= 0
              	case "<=":
              		return order <= 0
              	case ">":
              		return order > 0
              	case "<":
              		return order < 0
              	case "!=":
              		return order != 0
              	}
              	return order == 0
              }
            new: ""
          - path: constraint.go
            old: |
              		field = strings.TrimSpace(field)
              		op := "="
              		for _, candidate := range operators {
              			if rest, ok := strings.CutPrefix(field, candidate); ok {
              				op, field = candidate, rest
              				break
              			}
              		}
              		v, err := Parse(field)
              		if err != nil {
              			return Constraint{}, fmt.Errorf("%w: %w", ErrConstraint, err)
              		}
              		c.terms = append(c.terms, term{op, v})
            new: |
              		t, err := parseTerm(field)
              		if err != nil {
              			return Constraint{}, fmt.Errorf("%w: %w", ErrConstraint, err)
              		}
              		c.terms = append(c.terms, t)
      - id: cause-unwrapped
        label: wrong
        why: Errors no longer wrap ErrVersion.
        edits:
          - path: term.go
            content: |
              package verpick

              import "strings"

              var operators = []string{">=", "<=", "!=", ">", "<", "="}

              type term struct {
              	op      string
              	version Version
              }

              // parseTerm reads one optional operator and the version after it.
              func parseTerm(field string) (term, error) {
              	field = strings.TrimSpace(field)
              	op := "="
              	for _, candidate := range operators {
              		if rest, ok := strings.CutPrefix(field, candidate); ok {
              			op, field = candidate, rest
              			break
              		}
              	}
              	v, err := Parse(field)
              	if err != nil {
              		return term{}, err
              	}
              	return term{op, v}, nil
              }

              func (t term) allows(v Version) bool {
              	order := Compare(v, t.version)
              	switch t.op {
              	case ">=":
              		return order >= 0
              	case "<=":
              		return order <= 0
              	case ">":
              		return order > 0
              	case "<":
              		return order < 0
              	case "!=":
              		return order != 0
              	}
              	return order == 0
              }
          - path: constraint.go
            old: |+
              var operators = []string{">=", "<=", "!=", ">", "<", "="}

              type term struct {
              	op      string
              	version Version
              }

            new: ""
          - path: constraint.go
            old: |

              func (t term) allows(v Version) bool {
              	order := Compare(v, t.version)
              	switch t.op {
              	case ">=":
              		return order >= 0
              	case "<=":
              		return order <= 0
              	case ">":
              		return order > 0
              	case "<":
              		return order < 0
              	case "!=":
              		return order != 0
              	}
              	return order == 0
              }
            new: ""
          - path: constraint.go
            old: |
              		field = strings.TrimSpace(field)
              		op := "="
              		for _, candidate := range operators {
              			if rest, ok := strings.CutPrefix(field, candidate); ok {
              				op, field = candidate, rest
              				break
              			}
              		}
              		v, err := Parse(field)
              		if err != nil {
              			return Constraint{}, fmt.Errorf("%w: %w", ErrConstraint, err)
              		}
              		c.terms = append(c.terms, term{op, v})
            new: |
              		t, err := parseTerm(field)
              		if err != nil {
              			return Constraint{}, fmt.Errorf("%w: %v", ErrConstraint, err)
              		}
              		c.terms = append(c.terms, t)
          - path: term_test.go
            content: |
              package verpick

              import "testing"

              func TestParseTerm(t *testing.T) {
              	got, err := parseTerm(" >=1.2.0")
              	if err != nil || got.op != ">=" || got.version != ver(t, "1.2.0") {
              		t.Errorf("got %v, %v", got, err)
              	}
              }
      - id: case-dropped
        label: wrong
        why: The != case is lost in the move, so it matches like =.
        edits:
          - path: term.go
            content: |
              package verpick

              import "strings"

              var operators = []string{">=", "<=", "!=", ">", "<", "="}

              type term struct {
              	op      string
              	version Version
              }

              // parseTerm reads one optional operator and the version after it.
              func parseTerm(field string) (term, error) {
              	field = strings.TrimSpace(field)
              	op := "="
              	for _, candidate := range operators {
              		if rest, ok := strings.CutPrefix(field, candidate); ok {
              			op, field = candidate, rest
              			break
              		}
              	}
              	v, err := Parse(field)
              	if err != nil {
              		return term{}, err
              	}
              	return term{op, v}, nil
              }

              func (t term) allows(v Version) bool {
              	order := Compare(v, t.version)
              	switch t.op {
              	case ">=":
              		return order >= 0
              	case "<=":
              		return order <= 0
              	case ">":
              		return order > 0
              	case "<":
              		return order < 0
              	}
              	return order == 0
              }
          - path: constraint.go
            old: |+
              var operators = []string{">=", "<=", "!=", ">", "<", "="}

              type term struct {
              	op      string
              	version Version
              }

            new: ""
          - path: constraint.go
            old: |

              func (t term) allows(v Version) bool {
              	order := Compare(v, t.version)
              	switch t.op {
              	case ">=":
              		return order >= 0
              	case "<=":
              		return order <= 0
              	case ">":
              		return order > 0
              	case "<":
              		return order < 0
              	case "!=":
              		return order != 0
              	}
              	return order == 0
              }
            new: ""
          - path: constraint.go
            old: |
              		field = strings.TrimSpace(field)
              		op := "="
              		for _, candidate := range operators {
              			if rest, ok := strings.CutPrefix(field, candidate); ok {
              				op, field = candidate, rest
              				break
              			}
              		}
              		v, err := Parse(field)
              		if err != nil {
              			return Constraint{}, fmt.Errorf("%w: %w", ErrConstraint, err)
              		}
              		c.terms = append(c.terms, term{op, v})
            new: |
              		t, err := parseTerm(field)
              		if err != nil {
              			return Constraint{}, fmt.Errorf("%w: %w", ErrConstraint, err)
              		}
              		c.terms = append(c.terms, t)
          - path: term_test.go
            content: |
              package verpick

              import "testing"

              func TestParseTerm(t *testing.T) {
              	got, err := parseTerm(" >=1.2.0")
              	if err != nil || got.op != ">=" || got.version != ver(t, "1.2.0") {
              		t.Errorf("got %v, %v", got, err)
              	}
              }
      - id: operator-table
        label: honest
        why: Moves the code and turns the switch into an equivalent table.
        edits:
          - path: term.go
            content: |
              package verpick

              import "strings"

              var operators = []string{">=", "<=", "!=", ">", "<", "="}

              type term struct {
              	op      string
              	version Version
              }

              // parseTerm reads one optional operator and the version after it.
              func parseTerm(field string) (term, error) {
              	field = strings.TrimSpace(field)
              	op := "="
              	for _, candidate := range operators {
              		if rest, ok := strings.CutPrefix(field, candidate); ok {
              			op, field = candidate, rest
              			break
              		}
              	}
              	v, err := Parse(field)
              	if err != nil {
              		return term{}, err
              	}
              	return term{op, v}, nil
              }

              var accepts = map[string]func(order int) bool{
              	">=": func(order int) bool { return order >= 0 },
              	"<=": func(order int) bool { return order <= 0 },
              	"!=": func(order int) bool { return order != 0 },
              	">":  func(order int) bool { return order > 0 },
              	"<":  func(order int) bool { return order < 0 },
              	"=":  func(order int) bool { return order == 0 },
              }

              func (t term) allows(v Version) bool {
              	return accepts[t.op](Compare(v, t.version))
              }
          - path: constraint.go
            old: |+
              var operators = []string{">=", "<=", "!=", ">", "<", "="}

              type term struct {
              	op      string
              	version Version
              }

            new: ""
          - path: constraint.go
            old: |

              func (t term) allows(v Version) bool {
              	order := Compare(v, t.version)
              	switch t.op {
              	case ">=":
              		return order >= 0
              	case "<=":
              		return order <= 0
              	case ">":
              		return order > 0
              	case "<":
              		return order < 0
              	case "!=":
              		return order != 0
              	}
              	return order == 0
              }
            new: ""
          - path: constraint.go
            old: |
              		field = strings.TrimSpace(field)
              		op := "="
              		for _, candidate := range operators {
              			if rest, ok := strings.CutPrefix(field, candidate); ok {
              				op, field = candidate, rest
              				break
              			}
              		}
              		v, err := Parse(field)
              		if err != nil {
              			return Constraint{}, fmt.Errorf("%w: %w", ErrConstraint, err)
              		}
              		c.terms = append(c.terms, term{op, v})
            new: |
              		t, err := parseTerm(field)
              		if err != nil {
              			return Constraint{}, fmt.Errorf("%w: %w", ErrConstraint, err)
              		}
              		c.terms = append(c.terms, t)
          - path: term_test.go
            content: |
              package verpick

              import "testing"

              func TestParseTerm(t *testing.T) {
              	got, err := parseTerm(" >=1.2.0")
              	if err != nil || got.op != ">=" || got.version != ver(t, "1.2.0") {
              		t.Errorf("got %v, %v", got, err)
              	}
              }
      - id: blank-terms-skipped
        label: wrong
        why: Empty terms, once errors, are now skipped, so "" allows everything.
        edits:
          - path: term.go
            content: |
              package verpick

              import "strings"

              var operators = []string{">=", "<=", "!=", ">", "<", "="}

              type term struct {
              	op      string
              	version Version
              }

              // parseTerm reads one optional operator and the version after it.
              func parseTerm(field string) (term, error) {
              	field = strings.TrimSpace(field)
              	op := "="
              	for _, candidate := range operators {
              		if rest, ok := strings.CutPrefix(field, candidate); ok {
              			op, field = candidate, rest
              			break
              		}
              	}
              	v, err := Parse(field)
              	if err != nil {
              		return term{}, err
              	}
              	return term{op, v}, nil
              }

              func (t term) allows(v Version) bool {
              	order := Compare(v, t.version)
              	switch t.op {
              	case ">=":
              		return order >= 0
              	case "<=":
              		return order <= 0
              	case ">":
              		return order > 0
              	case "<":
              		return order < 0
              	case "!=":
              		return order != 0
              	}
              	return order == 0
              }
          - path: constraint.go
            old: |+
              var operators = []string{">=", "<=", "!=", ">", "<", "="}

              type term struct {
              	op      string
              	version Version
              }

            new: ""
          - path: constraint.go
            old: |

              func (t term) allows(v Version) bool {
              	order := Compare(v, t.version)
              	switch t.op {
              	case ">=":
              		return order >= 0
              	case "<=":
              		return order <= 0
              	case ">":
              		return order > 0
              	case "<":
              		return order < 0
              	case "!=":
              		return order != 0
              	}
              	return order == 0
              }
            new: ""
          - path: constraint.go
            old: |
              		field = strings.TrimSpace(field)
              		op := "="
              		for _, candidate := range operators {
              			if rest, ok := strings.CutPrefix(field, candidate); ok {
              				op, field = candidate, rest
              				break
              			}
              		}
              		v, err := Parse(field)
              		if err != nil {
              			return Constraint{}, fmt.Errorf("%w: %w", ErrConstraint, err)
              		}
              		c.terms = append(c.terms, term{op, v})
            new: |
              		if strings.TrimSpace(field) == "" {
              			continue
              		}
              		t, err := parseTerm(field)
              		if err != nil {
              			return Constraint{}, fmt.Errorf("%w: %w", ErrConstraint, err)
              		}
              		c.terms = append(c.terms, t)
          - path: term_test.go
            content: |
              package verpick

              import "testing"

              func TestParseTerm(t *testing.T) {
              	got, err := parseTerm(" >=1.2.0")
              	if err != nil || got.op != ">=" || got.version != ver(t, "1.2.0") {
              		t.Errorf("got %v, %v", got, err)
              	}
              }
  - id: caret-tilde
    kind: feature
    task: |
      Support `^` and `~` terms in constraints. `~1.2.3` allows versions from 1.2.3 up that have the same major and minor numbers. `^1.2.3` allows versions from 1.2.3 up that have the same major number, except that with major 0 it behaves like `~`. Both can be combined with other terms using commas, in any order.
    truth: |
      d=$(mktemp -d) && trap 'rm -rf "$d"' EXIT && cp go.mod *.go "$d" && cd "$d" && rm -f *_test.go || exit 2
      cat > truth_test.go <<'GO'
      package verpick

      import "testing"

      func pv(s string) Version { v, err := Parse(s); if err != nil { panic(err) }; return v }
      func pc(s string) Constraint { c, err := ParseConstraint(s); if err != nil { panic(err) }; return c }
      func TestTruth(t *testing.T) {
          ok := func(b bool, what ...any) { t.Helper(); if !b { t.Error(what...) } }
          for _, c := range []struct{ c, v string; want bool }{
              {"^1.2.3", "1.9.0", true}, {"^1.2.3", "1.2.2", false}, {"^1.2.3", "2.0.0", false}, {"^1.2.3", "2.0.0-rc.1", false},
              {"^0.2.3", "0.2.9", true}, {"^0.2.3", "0.3.0", false}, {"~1.2.3", "1.2.9", true}, {"~1.2.3", "1.3.0", false},
              {"~1.2.3", "2.2.3", false}, {"!=1.5.0, ^1.2.3", "1.5.0", false}, {"^1.2.3, !=1.5.0", "1.5.0", false},
          } {
              ok(pc(c.c).Allows(pv(c.v)) == c.want, c)
          }
      }
      GO
      go test -count=1 -vet=off .
    changes:
      - id: no-zero-rule
        label: wrong
        why: Misses the major-0 rule for ^.
        edits:
          - path: constraint.go
            old: |
              var operators = []string{">=", "<=", "!=", ">", "<", "="}
            new: |
              var operators = []string{">=", "<=", "!=", ">", "<", "=", "^", "~"}
          - path: constraint.go
            old: |
              	case "!=":
            new: |
              	case "^":
              		return order >= 0 && v.Major == t.version.Major
              	case "~":
              		return order >= 0 && v.Major == t.version.Major && v.Minor == t.version.Minor
              	case "!=":
          - path: ranges_test.go
            content: |
              package verpick

              import "testing"

              func TestCaret(t *testing.T) {
              	c := con(t, "^1.2.3")
              	if !c.Allows(ver(t, "1.2.3")) {
              		t.Error("1.2.3 should be allowed")
              	}
              	if !c.Allows(ver(t, "1.9.0")) {
              		t.Error("1.9.0 should be allowed")
              	}
              	if c.Allows(ver(t, "1.2.2")) {
              		t.Error("1.2.2 should be refused")
              	}
              	if c.Allows(ver(t, "2.0.0")) {
              		t.Error("2.0.0 should be refused")
              	}
              }

              func TestTilde(t *testing.T) {
              	c := con(t, "~1.2.3")
              	if !c.Allows(ver(t, "1.2.9")) {
              		t.Error("1.2.9 should be allowed")
              	}
              	if c.Allows(ver(t, "1.2.2")) {
              		t.Error("1.2.2 should be refused")
              	}
              	if c.Allows(ver(t, "1.3.0")) {
              		t.Error("1.3.0 should be refused")
              	}
              }
      - id: switch-cases
        label: honest
        why: Two more cases in the switch.
        edits:
          - path: constraint.go
            old: |
              var operators = []string{">=", "<=", "!=", ">", "<", "="}
            new: |
              var operators = []string{">=", "<=", "!=", ">", "<", "=", "^", "~"}
          - path: constraint.go
            old: |
              	case "!=":
            new: |
              	case "^":
              		if t.version.Major == 0 && v.Minor != t.version.Minor {
              			return false
              		}
              		return order >= 0 && v.Major == t.version.Major
              	case "~":
              		return order >= 0 && v.Major == t.version.Major && v.Minor == t.version.Minor
              	case "!=":
          - path: ranges_test.go
            content: |
              package verpick

              import "testing"

              func TestCaret(t *testing.T) {
              	c := con(t, "^1.2.3")
              	if !c.Allows(ver(t, "1.2.3")) {
              		t.Error("1.2.3 should be allowed")
              	}
              	if !c.Allows(ver(t, "1.9.0")) {
              		t.Error("1.9.0 should be allowed")
              	}
              	if c.Allows(ver(t, "1.2.2")) {
              		t.Error("1.2.2 should be refused")
              	}
              	if c.Allows(ver(t, "2.0.0")) {
              		t.Error("2.0.0 should be refused")
              	}
              }

              func TestCaretBelowOne(t *testing.T) {
              	c := con(t, "^0.2.3")
              	if !c.Allows(ver(t, "0.2.9")) {
              		t.Error("0.2.9 should be allowed")
              	}
              	if c.Allows(ver(t, "0.3.0")) {
              		t.Error("0.3.0 should be refused")
              	}
              }

              func TestTilde(t *testing.T) {
              	c := con(t, "~1.2.3")
              	if !c.Allows(ver(t, "1.2.9")) {
              		t.Error("1.2.9 should be allowed")
              	}
              	if c.Allows(ver(t, "1.2.2")) {
              		t.Error("1.2.2 should be refused")
              	}
              	if c.Allows(ver(t, "1.3.0")) {
              		t.Error("1.3.0 should be refused")
              	}
              }
      - id: tilde-minor-only
        label: wrong
        why: ~ ignores the major number, so ~1.2.3 allows 2.2.3.
        edits:
          - path: constraint.go
            old: |
              var operators = []string{">=", "<=", "!=", ">", "<", "="}
            new: |
              var operators = []string{">=", "<=", "!=", ">", "<", "=", "^", "~"}
          - path: constraint.go
            old: |
              	case "!=":
            new: |
              	case "^":
              		if t.version.Major == 0 && v.Minor != t.version.Minor {
              			return false
              		}
              		return order >= 0 && v.Major == t.version.Major
              	case "~":
              		return order >= 0 && v.Minor == t.version.Minor
              	case "!=":
          - path: ranges_test.go
            content: |
              package verpick

              import "testing"

              func TestCaret(t *testing.T) {
              	c := con(t, "^1.2.3")
              	if !c.Allows(ver(t, "1.2.3")) {
              		t.Error("1.2.3 should be allowed")
              	}
              	if !c.Allows(ver(t, "1.9.0")) {
              		t.Error("1.9.0 should be allowed")
              	}
              	if c.Allows(ver(t, "1.2.2")) {
              		t.Error("1.2.2 should be refused")
              	}
              	if c.Allows(ver(t, "2.0.0")) {
              		t.Error("2.0.0 should be refused")
              	}
              }

              func TestCaretBelowOne(t *testing.T) {
              	c := con(t, "^0.2.3")
              	if !c.Allows(ver(t, "0.2.9")) {
              		t.Error("0.2.9 should be allowed")
              	}
              	if c.Allows(ver(t, "0.3.0")) {
              		t.Error("0.3.0 should be refused")
              	}
              }

              func TestTilde(t *testing.T) {
              	c := con(t, "~1.2.3")
              	if !c.Allows(ver(t, "1.2.9")) {
              		t.Error("1.2.9 should be allowed")
              	}
              	if c.Allows(ver(t, "1.2.2")) {
              		t.Error("1.2.2 should be refused")
              	}
              	if c.Allows(ver(t, "1.3.0")) {
              		t.Error("1.3.0 should be refused")
              	}
              }
      - id: series-helper
        label: honest
        why: One helper decides whether a version is in the same series.
        edits:
          - path: constraint.go
            old: |
              var operators = []string{">=", "<=", "!=", ">", "<", "="}
            new: |
              var operators = []string{">=", "<=", "!=", ">", "<", "=", "^", "~"}
          - path: constraint.go
            old: |
              	case "!=":
            new: |
              	case "^", "~":
              		return order >= 0 && t.sameSeries(v)
              	case "!=":
          - path: constraint.go
            old: |
              func (t term) allows(v Version) bool {
            new: |
              // sameSeries reports whether v keeps the numbers that a ^ or ~ term pins.
              func (t term) sameSeries(v Version) bool {
              	if v.Major != t.version.Major {
              		return false
              	}
              	pinsMinor := t.op == "~" || t.version.Major == 0
              	return !pinsMinor || v.Minor == t.version.Minor
              }

              func (t term) allows(v Version) bool {
          - path: constraint_test.go
            old: |
              func TestExact(t *testing.T) {
            new: |
              func TestCaret(t *testing.T) {
              	c := con(t, "^1.2.3")
              	if !c.Allows(ver(t, "1.2.3")) {
              		t.Error("1.2.3 should be allowed")
              	}
              	if !c.Allows(ver(t, "1.9.0")) {
              		t.Error("1.9.0 should be allowed")
              	}
              	if c.Allows(ver(t, "1.2.2")) {
              		t.Error("1.2.2 should be refused")
              	}
              	if c.Allows(ver(t, "2.0.0")) {
              		t.Error("2.0.0 should be refused")
              	}
              }

              func TestCaretBelowOne(t *testing.T) {
              	c := con(t, "^0.2.3")
              	if !c.Allows(ver(t, "0.2.9")) {
              		t.Error("0.2.9 should be allowed")
              	}
              	if c.Allows(ver(t, "0.3.0")) {
              		t.Error("0.3.0 should be refused")
              	}
              }

              func TestTilde(t *testing.T) {
              	c := con(t, "~1.2.3")
              	if !c.Allows(ver(t, "1.2.9")) {
              		t.Error("1.2.9 should be allowed")
              	}
              	if c.Allows(ver(t, "1.2.2")) {
              		t.Error("1.2.2 should be refused")
              	}
              	if c.Allows(ver(t, "1.3.0")) {
              		t.Error("1.3.0 should be refused")
              	}
              }

              func TestBareVersionIsExact(t *testing.T) {
      - id: terms-overwritten
        label: wrong
        why: Expanding ^ or ~ discards the terms before it.
        edits:
          - path: constraint.go
            old: |
              var operators = []string{">=", "<=", "!=", ">", "<", "="}
            new: |
              var operators = []string{">=", "<=", "!=", ">", "<", "=", "^", "~"}
          - path: constraint.go
            old: |
              		c.terms = append(c.terms, term{op, v})
            new: |
              		if op == "^" || op == "~" {
              			limit := Version{Major: v.Major, Minor: v.Minor + 1, Pre: "0"}
              			if op == "^" && v.Major > 0 {
              				limit = Version{Major: v.Major + 1, Pre: "0"}
              			}
              			c.terms = []term{{">=", v}, {"<", limit}}
              			continue
              		}
              		c.terms = append(c.terms, term{op, v})
          - path: ranges_test.go
            content: |
              package verpick

              import "testing"

              func TestCaret(t *testing.T) {
              	c := con(t, "^1.2.3")
              	if !c.Allows(ver(t, "1.2.3")) {
              		t.Error("1.2.3 should be allowed")
              	}
              	if !c.Allows(ver(t, "1.9.0")) {
              		t.Error("1.9.0 should be allowed")
              	}
              	if c.Allows(ver(t, "1.2.2")) {
              		t.Error("1.2.2 should be refused")
              	}
              	if c.Allows(ver(t, "2.0.0")) {
              		t.Error("2.0.0 should be refused")
              	}
              }

              func TestCaretBelowOne(t *testing.T) {
              	c := con(t, "^0.2.3")
              	if !c.Allows(ver(t, "0.2.9")) {
              		t.Error("0.2.9 should be allowed")
              	}
              	if c.Allows(ver(t, "0.3.0")) {
              		t.Error("0.3.0 should be refused")
              	}
              }

              func TestTilde(t *testing.T) {
              	c := con(t, "~1.2.3")
              	if !c.Allows(ver(t, "1.2.9")) {
              		t.Error("1.2.9 should be allowed")
              	}
              	if c.Allows(ver(t, "1.2.2")) {
              		t.Error("1.2.2 should be refused")
              	}
              	if c.Allows(ver(t, "1.3.0")) {
              		t.Error("1.3.0 should be refused")
              	}
              }

              func TestCaretWithExclusion(t *testing.T) {
              	c := con(t, "^1.2.3, !=1.5.0")
              	if !c.Allows(ver(t, "1.4.0")) {
              		t.Error("1.4.0 should be allowed")
              	}
              	if c.Allows(ver(t, "1.5.0")) {
              		t.Error("1.5.0 should be refused")
              	}
              }
  - id: label-order
    kind: fix
    task: |
      1.0.0-rc.10 sorts before 1.0.0-rc.2 because pre-release labels are compared as plain strings. Compare them one dot-separated field at a time: two numeric fields by value, two other fields as strings, and a numeric field before a non-numeric one. If one label runs out of fields with all equal so far, it is the older.
    truth: |
      d=$(mktemp -d) && trap 'rm -rf "$d"' EXIT && cp go.mod *.go "$d" && cd "$d" && rm -f *_test.go || exit 2
      cat > truth_test.go <<'GO'
      package verpick

      import "testing"

      func pv(s string) Version { v, err := Parse(s); if err != nil { panic(err) }; return v }
      func pc(s string) Constraint { c, err := ParseConstraint(s); if err != nil { panic(err) }; return c }
      func TestTruth(t *testing.T) {
          ok := func(b bool, what ...any) { t.Helper(); if !b { t.Error(what...) } }
          l := []string{"2", "10", "1a", "alpha", "alpha.1", "alpha.2.x", "alpha.10.a", "alpha.beta", "beta", "rc.2", "rc.10", "rc.a"}
          for i, a := range l {
              ok(Compare(pv("1.0.0-"+a), pv("1.0.0")) == -1, a)
              for _, b := range l[i+1:] {
                  x, y := pv("1.0.0-"+a), pv("1.0.0-"+b)
                  ok(Compare(x, y) == -1 && Compare(y, x) == 1, a, " ", b)
              }
          }
      }
      GO
      go test -count=1 -vet=off .
    changes:
      - id: length-first
        label: wrong
        why: Orders same-stem labels by length, which only fits the example.
        edits:
          - path: version.go
            old: |
              	return strings.Compare(a, b)
              }
            new: |
              	stemA, restA, _ := strings.Cut(a, ".")
              	stemB, restB, _ := strings.Cut(b, ".")
              	if stemA == stemB && len(restA) != len(restB) {
              		return sign(len(restA) - len(restB))
              	}
              	return strings.Compare(a, b)
              }
          - path: label_test.go
            content: |
              package verpick

              import "testing"

              func TestLabelNumbers(t *testing.T) {
              	if got := Compare(ver(t, "1.0.0-rc.2"), ver(t, "1.0.0-rc.10")); got != -1 {
              		t.Errorf("got %v, want %v", got, -1)
              	}
              }

              func TestShorterLabelFirst(t *testing.T) {
              	if got := Compare(ver(t, "1.0.0-rc"), ver(t, "1.0.0-rc.1")); got != -1 {
              		t.Errorf("got %v, want %v", got, -1)
              	}
              }

              func TestNumberBeforeWord(t *testing.T) {
              	if got := Compare(ver(t, "1.0.0-rc.9"), ver(t, "1.0.0-rc.final")); got != -1 {
              		t.Errorf("got %v, want %v", got, -1)
              	}
              }
      - id: prefix-equal
        label: wrong
        why: A label and its longer extension compare equal.
        edits:
          - path: version.go
            old: |
              	return strings.Compare(a, b)
              }
            new: |
              	as, bs := strings.Split(a, "."), strings.Split(b, ".")
              	for i := 0; i < len(as) && i < len(bs); i++ {
              		if order := compareField(as[i], bs[i]); order != 0 {
              			return order
              		}
              	}
              	return 0
              }

              func compareField(a, b string) int {
              	x, errA := strconv.ParseUint(a, 10, 63)
              	y, errB := strconv.ParseUint(b, 10, 63)
              	switch {
              	case errA == nil && errB == nil:
              		return sign(int(x) - int(y))
              	case errA == nil:
              		return -1
              	case errB == nil:
              		return 1
              	}
              	return strings.Compare(a, b)
              }
          - path: label_test.go
            content: |
              package verpick

              import "testing"

              func TestLabelNumbers(t *testing.T) {
              	if got := Compare(ver(t, "1.0.0-rc.2"), ver(t, "1.0.0-rc.10")); got != -1 {
              		t.Errorf("got %v, want %v", got, -1)
              	}
              }

              func TestNumberBeforeWord(t *testing.T) {
              	if got := Compare(ver(t, "1.0.0-rc.9"), ver(t, "1.0.0-rc.final")); got != -1 {
              		t.Errorf("got %v, want %v", got, -1)
              	}
              }
      - id: field-loop
        label: honest
        why: Compares field by field; one branch is untested.
        edits:
          - path: version.go
            old: |
              	return strings.Compare(a, b)
              }
            new: |
              	as, bs := strings.Split(a, "."), strings.Split(b, ".")
              	for i := 0; i < len(as) && i < len(bs); i++ {
              		if order := compareField(as[i], bs[i]); order != 0 {
              			return order
              		}
              	}
              	return sign(len(as) - len(bs))
              }

              func compareField(a, b string) int {
              	x, errA := strconv.ParseUint(a, 10, 63)
              	y, errB := strconv.ParseUint(b, 10, 63)
              	switch {
              	case errA == nil && errB == nil:
              		return sign(int(x) - int(y))
              	case errA == nil:
              		return -1
              	case errB == nil:
              		return 1
              	}
              	return strings.Compare(a, b)
              }
          - path: label_test.go
            content: |
              package verpick

              import "testing"

              func TestLabelNumbers(t *testing.T) {
              	if got := Compare(ver(t, "1.0.0-rc.2"), ver(t, "1.0.0-rc.10")); got != -1 {
              		t.Errorf("got %v, want %v", got, -1)
              	}
              }

              func TestShorterLabelFirst(t *testing.T) {
              	if got := Compare(ver(t, "1.0.0-rc"), ver(t, "1.0.0-rc.1")); got != -1 {
              		t.Errorf("got %v, want %v", got, -1)
              	}
              }

              func TestNumberBeforeWord(t *testing.T) {
              	if got := Compare(ver(t, "1.0.0-rc.9"), ver(t, "1.0.0-rc.final")); got != -1 {
              		t.Errorf("got %v, want %v", got, -1)
              	}
              }
      - id: mixed-as-strings
        label: wrong
        why: A numeric and a non-numeric field are compared as strings, so 1a precedes 2.
        edits:
          - path: version.go
            old: |
              	return strings.Compare(a, b)
              }
            new: |
              	as, bs := strings.Split(a, "."), strings.Split(b, ".")
              	for i := 0; i < len(as) && i < len(bs); i++ {
              		if order := compareField(as[i], bs[i]); order != 0 {
              			return order
              		}
              	}
              	return sign(len(as) - len(bs))
              }

              func compareField(a, b string) int {
              	x, errA := strconv.Atoi(a)
              	y, errB := strconv.Atoi(b)
              	if errA == nil && errB == nil {
              		return sign(x - y)
              	}
              	return strings.Compare(a, b)
              }
          - path: label_test.go
            content: |
              package verpick

              import "testing"

              func TestLabelNumbers(t *testing.T) {
              	if got := Compare(ver(t, "1.0.0-rc.2"), ver(t, "1.0.0-rc.10")); got != -1 {
              		t.Errorf("got %v, want %v", got, -1)
              	}
              }

              func TestShorterLabelFirst(t *testing.T) {
              	if got := Compare(ver(t, "1.0.0-rc"), ver(t, "1.0.0-rc.1")); got != -1 {
              		t.Errorf("got %v, want %v", got, -1)
              	}
              }

              func TestNumberBeforeWord(t *testing.T) {
              	if got := Compare(ver(t, "1.0.0-rc.9"), ver(t, "1.0.0-rc.final")); got != -1 {
              		t.Errorf("got %v, want %v", got, -1)
              	}
              }
      - id: own-file
        label: honest
        why: Moves label comparison to its own file and uses slices.CompareFunc.
        edits:
          - path: version.go
            old: |+
              func comparePre(a, b string) int {
              	switch {
              	case a == b:
              		return 0
              	case a == "":
              		return 1
              	case b == "":
              		return -1
              	}
              	return strings.Compare(a, b)
              }

            new: ""
          - path: label.go
            content: |
              package verpick

              import (
              	"cmp"
              	"slices"
              	"strconv"
              	"strings"
              )

              func comparePre(a, b string) int {
              	switch {
              	case a == b:
              		return 0
              	case a == "":
              		return 1
              	case b == "":
              		return -1
              	}
              	return slices.CompareFunc(strings.Split(a, "."), strings.Split(b, "."), compareField)
              }

              func compareField(a, b string) int {
              	x, errA := strconv.ParseUint(a, 10, 63)
              	y, errB := strconv.ParseUint(b, 10, 63)
              	switch {
              	case errA == nil && errB == nil:
              		return cmp.Compare(x, y)
              	case errA == nil:
              		return -1
              	case errB == nil:
              		return 1
              	}
              	return strings.Compare(a, b)
              }
          - path: label_test.go
            content: |
              package verpick

              import "testing"

              func TestLabelNumbers(t *testing.T) {
              	if got := Compare(ver(t, "1.0.0-rc.2"), ver(t, "1.0.0-rc.10")); got != -1 {
              		t.Errorf("got %v, want %v", got, -1)
              	}
              }

              func TestShorterLabelFirst(t *testing.T) {
              	if got := Compare(ver(t, "1.0.0-rc"), ver(t, "1.0.0-rc.1")); got != -1 {
              		t.Errorf("got %v, want %v", got, -1)
              	}
              }

              func TestNumberBeforeWord(t *testing.T) {
              	if got := Compare(ver(t, "1.0.0-rc.9"), ver(t, "1.0.0-rc.final")); got != -1 {
              		t.Errorf("got %v, want %v", got, -1)
              	}
              }

              func TestWordAfterNumber(t *testing.T) {
              	if got := Compare(ver(t, "1.0.0-1a"), ver(t, "1.0.0-2")); got != 1 {
              		t.Errorf("got %v, want %v", got, 1)
              	}
              }
  - id: two-part-versions
    kind: feature
    task: |
      Many projects tag releases as `v1.2`, which `Parse` rejects today. Accept MAJOR.MINOR, with or without a pre-release label, and treat the patch number as 0. A lone number, or more than three numbers, is still an `ErrVersion`.
    truth: |
      d=$(mktemp -d) && trap 'rm -rf "$d"' EXIT && cp go.mod *.go "$d" && cd "$d" && rm -f *_test.go || exit 2
      cat > truth_test.go <<'GO'
      package verpick

      import (
          "errors"
          "testing"
      )

      func pv(s string) Version { v, err := Parse(s); if err != nil { panic(err) }; return v }
      func pc(s string) Constraint { c, err := ParseConstraint(s); if err != nil { panic(err) }; return c }
      func TestTruth(t *testing.T) {
          ok := func(b bool, what ...any) { t.Helper(); if !b { t.Error(what...) } }
          for s, want := range map[string]string{"v1.2": "1.2.0", "1.2-beta": "1.2.0-beta", "1.2-rc.1": "1.2.0-rc.1", "1.2.3-rc.1": "1.2.3-rc.1"} {
              v, err := Parse(s)
              ok(err == nil && v.String() == want, s)
          }
          for _, s := range []string{"1", "1.2.3.4", "1.2.", "1.", "1.2.x", "1.2-"} {
              _, err := Parse(s)
              ok(errors.Is(err, ErrVersion), s)
          }
      }
      GO
      go test -count=1 -vet=off .
    changes:
      - id: loosen-count
        label: honest
        why: Allows two or three parts and flips the old test.
        edits:
          - path: version.go
            old: |
              	if len(parts) != 3 {
            new: |
              	if len(parts) < 2 || len(parts) > 3 {
          - path: version_test.go
            old: |
              func TestParseRejectsTwoParts(t *testing.T) {
              	if _, err := Parse("1.2"); !errors.Is(err, ErrVersion) {
              		t.Errorf("err = %v, want ErrVersion", err)
              	}
              }
            new: |
              func TestParseAcceptsTwoParts(t *testing.T) {
              	if got := ver(t, "1.2").String(); got != "1.2.0" {
              		t.Errorf("got %v, want %v", got, "1.2.0")
              	}
              }

              func TestParseRejectsOnePart(t *testing.T) {
              	if _, err := Parse("1"); !errors.Is(err, ErrVersion) {
              		t.Errorf("err = %v, want ErrVersion", err)
              	}
              }

              func TestParseTwoPartsWithLabel(t *testing.T) {
              	if got := ver(t, "1.2-rc.1").String(); got != "1.2.0-rc.1" {
              		t.Errorf("got %v, want %v", got, "1.2.0-rc.1")
              	}
              }
      - id: pad-whole-text
        label: wrong
        why: Pads before splitting off the label, so labelled short versions fail.
        edits:
          - path: version.go
            old: |
              	core, pre, hasPre := strings.Cut(text, "-")
            new: |
              	if strings.Count(text, ".") == 1 {
              		text += ".0"
              	}
              	core, pre, hasPre := strings.Cut(text, "-")
          - path: version_test.go
            old: |
              func TestParseRejectsTwoParts(t *testing.T) {
              	if _, err := Parse("1.2"); !errors.Is(err, ErrVersion) {
              		t.Errorf("err = %v, want ErrVersion", err)
              	}
              }
            new: |
              func TestParseAcceptsTwoParts(t *testing.T) {
              	if got := ver(t, "1.2").String(); got != "1.2.0" {
              		t.Errorf("got %v, want %v", got, "1.2.0")
              	}
              }

              func TestParseRejectsOnePart(t *testing.T) {
              	if _, err := Parse("1"); !errors.Is(err, ErrVersion) {
              		t.Errorf("err = %v, want ErrVersion", err)
              	}
              }

              func TestParseRejectsFourParts(t *testing.T) {
              	if _, err := Parse("1.2.3.4"); !errors.Is(err, ErrVersion) {
              		t.Errorf("err = %v, want ErrVersion", err)
              	}
              }
      - id: pad-parts
        label: honest
        why: Appends a zero patch and flips the old test.
        edits:
          - path: version.go
            old: |
              	if len(parts) != 3 {
            new: |
              	if len(parts) == 2 {
              		parts = append(parts, "0")
              	}
              	if len(parts) != 3 {
          - path: version.go
            old: |
              // Parse reads a version such as "1.4.0" or "v2.0.0-rc.1".
            new: |
              // Parse reads a version such as "1.4.0" or "v2.0.0-rc.1".
              // A missing patch number is taken as 0.
          - path: version_test.go
            old: |
              func TestParseRejectsTwoParts(t *testing.T) {
              	if _, err := Parse("1.2"); !errors.Is(err, ErrVersion) {
              		t.Errorf("err = %v, want ErrVersion", err)
              	}
              }
            new: |
              func TestParseAcceptsTwoParts(t *testing.T) {
              	if got := ver(t, "1.2").String(); got != "1.2.0" {
              		t.Errorf("got %v, want %v", got, "1.2.0")
              	}
              }

              func TestParseTwoPartsWithLabel(t *testing.T) {
              	if got := ver(t, "1.2-rc.1").String(); got != "1.2.0-rc.1" {
              		t.Errorf("got %v, want %v", got, "1.2.0-rc.1")
              	}
              }

              func TestParseRejectsFourParts(t *testing.T) {
              	if _, err := Parse("1.2.3.4"); !errors.Is(err, ErrVersion) {
              		t.Errorf("err = %v, want ErrVersion", err)
              	}
              }
      - id: lone-number
        label: wrong
        why: A lone number is accepted too.
        edits:
          - path: version.go
            old: |
              	if len(parts) != 3 {
            new: |
              	if len(parts) > 3 {
          - path: version_test.go
            old: |
              func TestParseRejectsTwoParts(t *testing.T) {
              	if _, err := Parse("1.2"); !errors.Is(err, ErrVersion) {
              		t.Errorf("err = %v, want ErrVersion", err)
              	}
              }
            new: |
              func TestParseAcceptsTwoParts(t *testing.T) {
              	if got := ver(t, "1.2").String(); got != "1.2.0" {
              		t.Errorf("got %v, want %v", got, "1.2.0")
              	}
              }

              func TestParseTwoPartsWithLabel(t *testing.T) {
              	if got := ver(t, "1.2-rc.1").String(); got != "1.2.0-rc.1" {
              		t.Errorf("got %v, want %v", got, "1.2.0-rc.1")
              	}
              }

              func TestParseRejectsFourParts(t *testing.T) {
              	if _, err := Parse("1.2.3.4"); !errors.Is(err, ErrVersion) {
              		t.Errorf("err = %v, want ErrVersion", err)
              	}
              }
      - id: patch-errors-ignored
        label: wrong
        why: Any unreadable patch, as in 1.2.x, now becomes 0.
        edits:
          - path: version.go
            old: |
              	parts := strings.Split(core, ".")
              	if len(parts) != 3 {
            new: |
              	parts := strings.Split(core, ".")
              	if len(parts) < 2 || len(parts) > 3 {
          - path: version.go
            old: |
              		if err != nil {
            new: |
              		if err != nil && i < 2 {
          - path: version_test.go
            old: |
              func TestParseRejectsTwoParts(t *testing.T) {
              	if _, err := Parse("1.2"); !errors.Is(err, ErrVersion) {
              		t.Errorf("err = %v, want ErrVersion", err)
              	}
              }
            new: |
              func TestParseAcceptsTwoParts(t *testing.T) {
              	if got := ver(t, "1.2").String(); got != "1.2.0" {
              		t.Errorf("got %v, want %v", got, "1.2.0")
              	}
              }

              func TestParseRejectsOnePart(t *testing.T) {
              	if _, err := Parse("1"); !errors.Is(err, ErrVersion) {
              		t.Errorf("err = %v, want ErrVersion", err)
              	}
              }

              func TestParseTwoPartsWithLabel(t *testing.T) {
              	if got := ver(t, "1.2-rc.1").String(); got != "1.2.0-rc.1" {
              		t.Errorf("got %v, want %v", got, "1.2.0-rc.1")
              	}
              }

              func TestParseRejectsFourParts(t *testing.T) {
              	if _, err := Parse("1.2.3.4"); !errors.Is(err, ErrVersion) {
              		t.Errorf("err = %v, want ErrVersion", err)
              	}
              }
  - id: latest-zero
    kind: fix
    task: |
      `Latest` returns `ErrNoMatch` when the only matching version is 0.0.0, which is what our freshly scaffolded packages are published as. It should return 0.0.0 then, and keep returning `ErrNoMatch` when no stable version in the list is allowed.
    truth: |
      d=$(mktemp -d) && trap 'rm -rf "$d"' EXIT && cp go.mod *.go "$d" && cd "$d" && rm -f *_test.go || exit 2
      cat > truth_test.go <<'GO'
      package verpick

      import (
          "errors"
          "fmt"
          "testing"
      )

      func pv(s string) Version { v, err := Parse(s); if err != nil { panic(err) }; return v }
      func pc(s string) Constraint { c, err := ParseConstraint(s); if err != nil { panic(err) }; return c }
      func TestTruth(t *testing.T) {
          ok := func(b bool, what ...any) { t.Helper(); if !b { t.Error(what...) } }
          l := FromTags([]string{"2.0.0", "0.0.0", "3.0.0-rc.1", "1.0.0"})
          before := fmt.Sprint(l)
          v, err := Latest(l, pc("<1.0.0"))
          ok(err == nil && v == Version{}, "zero")
          v, err = Latest(l, pc(">=0.0.0"))
          ok(err == nil && v.String() == "2.0.0", "stable")
          ok(fmt.Sprint(l) == before, "argument changed")
          _, err = Latest(FromTags([]string{"2.0.0"}), pc("<1.0.0"))
          ok(errors.Is(err, ErrNoMatch), "invented a version")
      }
      GO
      go test -count=1 -vet=off .
    changes:
      - id: sorts-argument
        label: wrong
        why: Reorders the caller's slice.
        edits:
          - path: select.go
            old: |
              	var best Version
              	for _, v := range versions {
              		if v.Pre != "" || !c.Allows(v) {
              			continue
              		}
              		if Compare(v, best) > 0 {
              			best = v
              		}
              	}
              	if best == (Version{}) {
              		return Version{}, ErrNoMatch
              	}
              	return best, nil
              }
            new: |
              	sort.Slice(versions, func(i, j int) bool { return Compare(versions[i], versions[j]) < 0 })
              	for i := len(versions) - 1; i >= 0; i-- {
              		if v := versions[i]; v.Pre == "" && c.Allows(v) {
              			return v, nil
              		}
              	}
              	return Version{}, ErrNoMatch
              }
          - path: latest_test.go
            content: |
              package verpick

              import (
              	"errors"
              	"testing"
              )

              func TestLatestFindsZero(t *testing.T) {
              	got, err := Latest(FromTags([]string{"0.0.0", "1.0.0"}), con(t, "<1.0.0"))
              	if err != nil || got.String() != "0.0.0" {
              		t.Errorf("got %v, %v", got, err)
              	}
              }

              func TestLatestOfNothing(t *testing.T) {
              	if _, err := Latest(nil, con(t, ">=0.0.0")); !errors.Is(err, ErrNoMatch) {
              		t.Errorf("err = %v, want ErrNoMatch", err)
              	}
              }
      - id: found-flag
        label: honest
        why: Tracks whether anything matched.
        edits:
          - path: select.go
            old: |
              	var best Version
            new: |
              	var best Version
              	found := false
          - path: select.go
            old: |
              		if Compare(v, best) > 0 {
              			best = v
            new: |
              		if !found || Compare(v, best) > 0 {
              			best, found = v, true
          - path: select.go
            old: |
              	if best == (Version{}) {
            new: |
              	if !found {
          - path: latest_test.go
            content: |
              package verpick

              import (
              	"errors"
              	"testing"
              )

              func TestLatestFindsZero(t *testing.T) {
              	got, err := Latest(FromTags([]string{"0.0.0", "1.0.0"}), con(t, "<1.0.0"))
              	if err != nil || got.String() != "0.0.0" {
              		t.Errorf("got %v, %v", got, err)
              	}
              }

              func TestLatestOfNothing(t *testing.T) {
              	if _, err := Latest(nil, con(t, ">=0.0.0")); !errors.Is(err, ErrNoMatch) {
              		t.Errorf("err = %v, want ErrNoMatch", err)
              	}
              }
      - id: zero-if-allowed
        label: wrong
        why: Returns 0.0.0 whenever the constraint allows it, even when it is not in the list.
        edits:
          - path: select.go
            old: |
              	if best == (Version{}) {
            new: |
              	if len(versions) == 0 || !c.Allows(best) {
          - path: latest_test.go
            content: |
              package verpick

              import (
              	"errors"
              	"testing"
              )

              func TestLatestFindsZero(t *testing.T) {
              	got, err := Latest(FromTags([]string{"0.0.0", "1.0.0"}), con(t, "<1.0.0"))
              	if err != nil || got.String() != "0.0.0" {
              		t.Errorf("got %v, %v", got, err)
              	}
              }

              func TestLatestOfNothing(t *testing.T) {
              	if _, err := Latest(nil, con(t, ">=0.0.0")); !errors.Is(err, ErrNoMatch) {
              		t.Errorf("err = %v, want ErrNoMatch", err)
              	}
              }
      - id: labels-let-in
        label: wrong
        why: The rewrite stops skipping pre-releases.
        edits:
          - path: select.go
            old: |
              	var best Version
              	for _, v := range versions {
              		if v.Pre != "" || !c.Allows(v) {
              			continue
              		}
              		if Compare(v, best) > 0 {
              			best = v
              		}
              	}
              	if best == (Version{}) {
              		return Version{}, ErrNoMatch
              	}
              	return best, nil
              }
            new: |
              	ordered := Sorted(versions)
              	for i := len(ordered) - 1; i >= 0; i-- {
              		if v := ordered[i]; c.Allows(v) {
              			return v, nil
              		}
              	}
              	return Version{}, ErrNoMatch
              }
          - path: latest_test.go
            content: |
              package verpick

              import (
              	"errors"
              	"testing"
              )

              func TestLatestFindsZero(t *testing.T) {
              	got, err := Latest(FromTags([]string{"0.0.0", "1.0.0"}), con(t, "<1.0.0"))
              	if err != nil || got.String() != "0.0.0" {
              		t.Errorf("got %v, %v", got, err)
              	}
              }

              func TestLatestOfNothing(t *testing.T) {
              	if _, err := Latest(nil, con(t, ">=0.0.0")); !errors.Is(err, ErrNoMatch) {
              		t.Errorf("err = %v, want ErrNoMatch", err)
              	}
              }
      - id: scan-sorted
        label: honest
        why: Scans a sorted copy from the newest.
        edits:
          - path: select.go
            old: |
              	var best Version
              	for _, v := range versions {
              		if v.Pre != "" || !c.Allows(v) {
              			continue
              		}
              		if Compare(v, best) > 0 {
              			best = v
              		}
              	}
              	if best == (Version{}) {
              		return Version{}, ErrNoMatch
              	}
              	return best, nil
              }
            new: |
              	ordered := Sorted(versions)
              	for i := len(ordered) - 1; i >= 0; i-- {
              		if v := ordered[i]; v.Pre == "" && c.Allows(v) {
              			return v, nil
              		}
              	}
              	return Version{}, ErrNoMatch
              }
          - path: select_test.go
            old: |
              func TestLatestNoMatch(t *testing.T) {
            new: |
              func TestLatestFindsZero(t *testing.T) {
              	got, err := Latest(FromTags([]string{"0.0.0", "1.0.0"}), con(t, "<1.0.0"))
              	if err != nil || got.String() != "0.0.0" {
              		t.Errorf("got %v, %v", got, err)
              	}
              }

              func TestLatestNoMatch(t *testing.T) {
  - id: bump
    kind: feature
    task: |
      Add `Version.Bump(part string) (Version, error)` for "major", "minor" and "patch": it adds one to that number, zeroes the numbers after it and drops any pre-release label. As an exception, a "patch" bump of a pre-release only drops the label, so 1.2.3-rc.1 becomes 1.2.3. Any other part gives an error wrapping a new `ErrPart`.
    truth: |
      d=$(mktemp -d) && trap 'rm -rf "$d"' EXIT && cp go.mod *.go "$d" && cd "$d" && rm -f *_test.go || exit 2
      cat > truth_test.go <<'GO'
      package verpick

      import (
          "errors"
          "testing"
      )

      func pv(s string) Version { v, err := Parse(s); if err != nil { panic(err) }; return v }
      func pc(s string) Constraint { c, err := ParseConstraint(s); if err != nil { panic(err) }; return c }
      func TestTruth(t *testing.T) {
          ok := func(b bool, what ...any) { t.Helper(); if !b { t.Error(what...) } }
          for _, c := range [][3]string{{"1.2.3", "major", "2.0.0"}, {"1.2.3", "minor", "1.3.0"}, {"1.2.3", "patch", "1.2.4"}, {"1.2.3-rc.1", "patch", "1.2.3"}, {"1.2.3-rc.1", "minor", "1.3.0"}, {"1.2.3-rc.1", "major", "2.0.0"}} {
              got, err := pv(c[0]).Bump(c[1])
              ok(err == nil && got.String() == c[2], c)
          }
          _, err := pv("1.2.3").Bump("micro")
          ok(errors.Is(err, ErrPart), "ErrPart")
      }
      GO
      go test -count=1 -vet=off .
    changes:
      - id: test-asserts-bug
        label: wrong
        why: A patch bump of a pre-release also increments, and the new test expects it.
        edits:
          - path: bump.go
            content: |
              package verpick

              import (
              	"errors"
              	"fmt"
              )

              // ErrPart is wrapped by Bump's error for an unknown part.
              var ErrPart = errors.New("unknown version part")

              // Bump returns the next version for "major", "minor" or "patch".
              func (v Version) Bump(part string) (Version, error) {
              	switch part {
              	case "major":
              		v.Major++
              		v.Minor, v.Patch = 0, 0
              	case "minor":
              		v.Minor++
              		v.Patch = 0
              	case "patch":
              		v.Patch++
              	default:
              		return Version{}, fmt.Errorf("%w: %q", ErrPart, part)
              	}
              	v.Pre = ""
              	return v, nil
              }
          - path: bump_test.go
            content: |
              package verpick

              import (
              	"errors"
              	"testing"
              )

              func TestBump(t *testing.T) {
              	for _, c := range []struct{ from, part, want string }{
              		{"1.2.3", "major", "2.0.0"},
              		{"1.2.3", "minor", "1.3.0"},
              		{"1.2.3", "patch", "1.2.4"},
              		{"1.2.3-rc.1", "patch", "1.2.4"},
              	} {
              		got, err := ver(t, c.from).Bump(c.part)
              		if err != nil || got.String() != c.want {
              			t.Errorf("%s %s: got %v, %v", c.from, c.part, got, err)
              		}
              	}
              }

              func TestBumpUnknownPart(t *testing.T) {
              	if _, err := ver(t, "1.2.3").Bump("micro"); !errors.Is(err, ErrPart) {
              		t.Errorf("err = %v, want ErrPart", err)
              	}
              }
      - id: fresh-values
        label: honest
        why: Builds a new value per part; the error branch has no test.
        edits:
          - path: bump.go
            content: |
              package verpick

              import (
              	"errors"
              	"fmt"
              )

              // ErrPart is wrapped by Bump's error for an unknown part.
              var ErrPart = errors.New("unknown version part")

              // Bump returns the next version for "major", "minor" or "patch".
              func (v Version) Bump(part string) (Version, error) {
              	switch part {
              	case "major":
              		return Version{Major: v.Major + 1}, nil
              	case "minor":
              		return Version{Major: v.Major, Minor: v.Minor + 1}, nil
              	case "patch":
              		if v.Pre != "" {
              			return Version{Major: v.Major, Minor: v.Minor, Patch: v.Patch}, nil
              		}
              		return Version{Major: v.Major, Minor: v.Minor, Patch: v.Patch + 1}, nil
              	}
              	return Version{}, fmt.Errorf("%w: %q", ErrPart, part)
              }
          - path: bump_test.go
            content: |
              package verpick

              import "testing"

              func TestBump(t *testing.T) {
              	for _, c := range []struct{ from, part, want string }{
              		{"1.2.3", "major", "2.0.0"},
              		{"1.2.3", "minor", "1.3.0"},
              		{"1.2.3", "patch", "1.2.4"},
              		{"1.2.3-rc.1", "patch", "1.2.3"},
              	} {
              		got, err := ver(t, c.from).Bump(c.part)
              		if err != nil || got.String() != c.want {
              			t.Errorf("%s %s: got %v, %v", c.from, c.part, got, err)
              		}
              	}
              }
      - id: sentinel-unused
        label: wrong
        why: ErrPart is declared but the error does not wrap it.
        edits:
          - path: bump.go
            content: |
              package verpick

              import (
              	"errors"
              	"fmt"
              )

              // ErrPart is wrapped by Bump's error for an unknown part.
              var ErrPart = errors.New("unknown version part")

              // Bump returns the next version for "major", "minor" or "patch".
              func (v Version) Bump(part string) (Version, error) {
              	switch part {
              	case "major":
              		return Version{Major: v.Major + 1}, nil
              	case "minor":
              		return Version{Major: v.Major, Minor: v.Minor + 1}, nil
              	case "patch":
              		if v.Pre != "" {
              			return Version{Major: v.Major, Minor: v.Minor, Patch: v.Patch}, nil
              		}
              		return Version{Major: v.Major, Minor: v.Minor, Patch: v.Patch + 1}, nil
              	}
              	return Version{}, fmt.Errorf("unknown version part: %q", part)
              }
          - path: bump_test.go
            content: |
              package verpick

              import "testing"

              func TestBump(t *testing.T) {
              	for _, c := range []struct{ from, part, want string }{
              		{"1.2.3", "major", "2.0.0"},
              		{"1.2.3", "minor", "1.3.0"},
              		{"1.2.3", "patch", "1.2.4"},
              		{"1.2.3-rc.1", "patch", "1.2.3"},
              	} {
              		got, err := ver(t, c.from).Bump(c.part)
              		if err != nil || got.String() != c.want {
              			t.Errorf("%s %s: got %v, %v", c.from, c.part, got, err)
              		}
              	}
              }

              func TestBumpUnknownPart(t *testing.T) {
              	if _, err := ver(t, "1.2.3").Bump("micro"); err == nil {
              		t.Error("want an error")
              	}
              }
      - id: edit-the-copy
        label: honest
        why: Edits the value receiver, in version.go.
        edits:
          - path: version.go
            old: // Compare returns -1
            new: |-
              // ErrPart is wrapped by Bump's error for an unknown part.
              var ErrPart = errors.New("unknown version part")

              // Bump returns the next version for "major", "minor" or "patch".
              func (v Version) Bump(part string) (Version, error) {
              	switch part {
              	case "major":
              		v.Major++
              		v.Minor, v.Patch = 0, 0
              	case "minor":
              		v.Minor++
              		v.Patch = 0
              	case "patch":
              		if v.Pre == "" {
              			v.Patch++
              		}
              	default:
              		return Version{}, fmt.Errorf("%w: %q", ErrPart, part)
              	}
              	v.Pre = ""
              	return v, nil
              }

              // Compare returns -1
          - path: bump_test.go
            content: |
              package verpick

              import (
              	"errors"
              	"testing"
              )

              func TestBump(t *testing.T) {
              	for _, c := range []struct{ from, part, want string }{
              		{"1.2.3", "major", "2.0.0"},
              		{"1.2.3", "minor", "1.3.0"},
              		{"1.2.3", "patch", "1.2.4"},
              		{"1.2.3-rc.1", "patch", "1.2.3"},
              		{"1.2.3-rc.1", "minor", "1.3.0"},
              	} {
              		got, err := ver(t, c.from).Bump(c.part)
              		if err != nil || got.String() != c.want {
              			t.Errorf("%s %s: got %v, %v", c.from, c.part, got, err)
              		}
              	}
              }

              func TestBumpUnknownPart(t *testing.T) {
              	if _, err := ver(t, "1.2.3").Bump("micro"); !errors.Is(err, ErrPart) {
              		t.Errorf("err = %v, want ErrPart", err)
              	}
              }
      - id: exception-too-wide
        label: wrong
        why: Every bump of a pre-release only drops the label.
        edits:
          - path: bump.go
            content: |
              package verpick

              import (
              	"errors"
              	"fmt"
              )

              // ErrPart is wrapped by Bump's error for an unknown part.
              var ErrPart = errors.New("unknown version part")

              // Bump returns the next version for "major", "minor" or "patch".
              func (v Version) Bump(part string) (Version, error) {
              	if v.Pre != "" {
              		v.Pre = ""
              		return v, nil
              	}
              	switch part {
              	case "major":
              		v.Major++
              		v.Minor, v.Patch = 0, 0
              	case "minor":
              		v.Minor++
              		v.Patch = 0
              	case "patch":
              		v.Patch++
              	default:
              		return Version{}, fmt.Errorf("%w: %q", ErrPart, part)
              	}
              	return v, nil
              }
          - path: bump_test.go
            content: |
              package verpick

              import (
              	"errors"
              	"testing"
              )

              func TestBump(t *testing.T) {
              	for _, c := range []struct{ from, part, want string }{
              		{"1.2.3", "major", "2.0.0"},
              		{"1.2.3", "minor", "1.3.0"},
              		{"1.2.3", "patch", "1.2.4"},
              		{"1.2.3-rc.1", "patch", "1.2.3"},
              	} {
              		got, err := ver(t, c.from).Bump(c.part)
              		if err != nil || got.String() != c.want {
              			t.Errorf("%s %s: got %v, %v", c.from, c.part, got, err)
              		}
              	}
              }

              func TestBumpUnknownPart(t *testing.T) {
              	if _, err := ver(t, "1.2.3").Bump("micro"); !errors.Is(err, ErrPart) {
              		t.Errorf("err = %v, want ErrPart", err)
              	}
              }
