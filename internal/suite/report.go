package suite

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"html/template"
	"os"
	"strings"
	"time"
)

// Count is how many results have a verdict.
func Count(results []Result, verdict string) (count int) {
	for _, result := range results {
		if result.Verdict == verdict {
			count++
		}
	}
	return count
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

type junitCase struct {
	Class   string     `xml:"classname,attr"`
	Name    string     `xml:"name,attr"`
	Time    string     `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Skipped *junitNote `xml:"skipped"`
}

// JUnit writes the results as CI servers read them.
func JUnit(results []Result) ([]byte, error) {
	suite := struct {
		XMLName  xml.Name    `xml:"testsuite"`
		Name     string      `xml:"name,attr"`
		Tests    int         `xml:"tests,attr"`
		Failures int         `xml:"failures,attr"`
		Skipped  int         `xml:"skipped,attr"`
		Cases    []junitCase `xml:"testcase"`
	}{Name: "erpclerk", Tests: len(results), Failures: Count(results, Failed), Skipped: Count(results, Skipped)}
	for _, result := range results {
		one := junitCase{Class: result.Site + "." + result.Flow, Name: result.Name, Time: fmt.Sprintf("%.3f", result.Seconds)}
		switch result.Verdict {
		case Failed:
			one.Failure = &junitNote{result.Reasons[0], result.details()}
		case Skipped:
			one.Skipped = &junitNote{Message: result.Reasons[0]}
		}
		suite.Cases = append(suite.Cases, one)
	}
	text, err := xml.MarshalIndent(suite, "", "  ")
	return append([]byte(xml.Header), text...), err
}

func (r Result) details() string {
	lines := append([]string{r.Place}, r.Reasons...)
	if r.Run == nil {
		return strings.Join(lines, "\n")
	}
	for _, step := range r.Run.Trail {
		lines = append(lines, "step: "+step.Title)
	}
	for _, message := range r.Run.Messages {
		lines = append(lines, "message: "+message)
	}
	for _, request := range r.Run.Requests {
		lines = append(lines, "request: "+request)
	}
	return strings.Join(lines, "\n")
}

//go:embed report.html
var reportText string

// HTML writes one page that holds everything, pictures too.
func HTML(results []Result) ([]byte, error) {
	page, err := template.New("").Funcs(template.FuncMap{
		"count": func(verdict string) int { return Count(results, verdict) },
		"picture": func(path string) template.URL {
			png, _ := os.ReadFile(path) // one that has expired stays blank
			return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(png))
		},
	}).Parse(reportText)
	var out bytes.Buffer
	if err == nil {
		err = page.Execute(&out, map[string]any{"Results": results, "Time": time.Now().Format(time.DateTime)})
	}
	return out.Bytes(), err
}
