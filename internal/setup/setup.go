// Package setup finds out how an unknown ERP's login goes, and writes its site file. It works the page through the gate.
package setup

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/service"
)

// maxPages is the most that a login may take.
const maxPages = 4

var (
	userCaption    = regexp.MustCompile(`(?i)user|login|name|e-?mail|account|benutzer|用户|账号|帐号|工号`)
	captchaCaption = regexp.MustCompile(`(?i)captcha|verification|验证码|校验码`)
	// From the likeliest.
	submitCaptions = []*regexp.Regexp{
		regexp.MustCompile(`(?i)^(log ?(in|on)|sign ?(in|on)|connect|anmelden|登\s*[录入陆])$`),
		regexp.MustCompile(`(?i)^(ok|next|continue|submit|enter|go|确\s*定|下一步|提\s*交)$`),
	}
)

type field struct {
	Label, Kind, Value string
	ReadOnly           bool
}

type page struct {
	Fields                   []field
	Buttons, Menus, Messages []string
}

func (p page) boxes(kind string) []field {
	return slices.DeleteFunc(slices.Clone(p.Fields), func(f field) bool { return f.Kind != kind || f.ReadOnly })
}

// Login is how a site is logged in to.
type Login struct {
	Steps []string // in YAML; none for a site with no login, or one that takes a person
	// Prompt is the caption of a field that shows when the login is lost.
	Prompt string
	ByHand bool
	User   string
}

// Answers give what the login form wants.
type Answers struct {
	// Account is called once, when a form that wants a user and a password has been found.
	Account func() (user, password string, err error)
	// Other is asked about each further field, such as a company. With no answer, the field stays as it is.
	Other func(caption string, empty bool) string
}

type finder struct {
	gate   *service.Service
	caller service.Caller
	Login
	left []string // captions of fields that stayed empty
}

func (f *finder) call(ctx context.Context, tool string, arguments map[string]string) (seen page, _ error) {
	encoded, _ := json.Marshal(arguments) // they are texts
	reply := f.gate.Call(ctx, f.caller, tool, encoded)
	if reply.Err != nil {
		return seen, reply.Err
	}
	err := json.Unmarshal(reply.Data, &seen)
	return seen, err
}

// FindLogin opens the address, and logs in by the form that it finds there. It sends the password once.
func FindLogin(ctx context.Context, gate *service.Service, caller service.Caller, address string, ask Answers) (Login, error) {
	f := &finder{gate: gate, caller: caller}
	login, err := f.find(ctx, address, ask)
	if err != nil && f.left != nil {
		err = fault.From(err).WithWritten(fault.No).WithHint("The form also has %q, which stayed empty. Give that with --fill CAPTION=VALUE, and check the user and the password.", f.left)
	}
	return login, err
}

func (f *finder) find(ctx context.Context, address string, ask Answers) (Login, error) {
	seen, err := f.call(ctx, "navigate", map[string]string{"to": address})
	if err != nil {
		return f.Login, err
	}
	var password string
	for sent := false; len(f.Steps) < 3*maxPages; {
		secrets, texts := seen.boxes("password"), seen.boxes("text")
		name := slices.IndexFunc(texts, func(box field) bool { return userCaption.MatchString(box.Label) })
		button := submitOf(seen)
		switch {
		case sent && len(secrets) > 0:
			return f.Login, fault.New(fault.LoggedOut, "the ERP refused the login of %s", f.User).WithCandidates(seen.Messages).WithHint("Check the user and the password. Nothing was written.")
		case sent:
			return f.Login, nil
		case slices.ContainsFunc(texts, func(box field) bool { return captchaCaption.MatchString(box.Label) }):
			return Login{ByHand: true, Prompt: texts[max(0, name)].Label}, nil
		case len(secrets) == 0 && (name < 0 || button == "" || len(texts) > 3 || f.User != ""):
			if f.User != "" {
				return f.Login, fault.New(fault.NotFound, "no password was asked for after the user").WithCandidates(seen.Messages).WithHint("Work the login with erpclerk probe --url, and write its steps by hand.")
			}
			if !submitCaptions[0].MatchString(button) || f.Steps != nil {
				return Login{}, nil
			}
		default:
			if password == "" {
				if f.User, password, err = ask.Account(); err != nil {
					return f.Login, err
				}
			}
			if sent = len(secrets) > 0; len(texts) > 0 && f.Prompt == "" {
				err = f.fill(ctx, texts[max(0, name)].Label, f.User, "${account.user}")
			}
			if sent && err == nil {
				err = f.fill(ctx, secrets[0].Label, password, "${account.password}")
			}
			if err == nil {
				err = f.fillOthers(ctx, seen, texts[min(len(texts), max(0, name)):], ask)
			}
		}
		if seen, err = f.submit(ctx, button, err); err != nil {
			return f.Login, err
		}
	}
	return f.Login, fault.New(fault.NotFound, "the login takes more than %d pages", maxPages)
}

func (f *finder) fill(ctx context.Context, label, text, template string) error {
	caption := flows.Literal(label)
	if template == "${account.password}" {
		caption = regexp.MustCompile(`\b`+regexp.QuoteMeta(f.User)+`$`).ReplaceAllLiteralString(caption, "${account.user}")
	}
	if caption == flows.Literal(label) && (f.Prompt == "" || template == "${account.password}") {
		f.Prompt = label
	}
	f.Steps = append(f.Steps, fmt.Sprintf("fill: {%q: %q}", caption, template))
	_, err := f.call(ctx, "fill_erp_field", map[string]string{"field_label": label, "value": text})
	return err
}

// fillOthers fills what is neither a password nor the user, which is the first of users.
func (f *finder) fillOthers(ctx context.Context, seen page, users []field, ask Answers) error {
	for _, other := range seen.Fields {
		if other.ReadOnly || other.Kind == "password" || len(users) > 0 && other == users[0] {
			continue
		}
		text := ask.Other(other.Label, other.Value == "")
		if text == "" && other.Value == "" {
			f.left = append(f.left, other.Label)
		} else if text != "" {
			f.Steps = append(f.Steps, fmt.Sprintf("fill: {%q: %q}", flows.Literal(other.Label), flows.Literal(text)))
			if _, err := f.call(ctx, "fill_erp_field", map[string]string{"field_label": other.Label, "value": text}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *finder) submit(ctx context.Context, button string, before error) (page, error) {
	tool, arguments, step := "click", map[string]string{"label": button}, fmt.Sprintf("click: %q", flows.Literal(button))
	if button == "" {
		tool, arguments, step = "press_key", map[string]string{"key": "Enter"}, "press_key: Enter"
	}
	if f.Steps = append(f.Steps, step); before != nil {
		return page{}, before
	}
	effect, err := f.call(ctx, tool, arguments)
	if err != nil {
		return effect, err
	}
	seen, err := f.call(ctx, "read_page", nil)
	seen.Messages = slices.Compact(append(effect.Messages, seen.Messages...))
	return seen, err
}

func submitOf(seen page) string {
	all := slices.Concat(seen.Buttons, seen.Menus)
	for _, pattern := range submitCaptions {
		if at := slices.IndexFunc(all, pattern.MatchString); at >= 0 {
			return all[at]
		}
	}
	if len(seen.Buttons) == 1 {
		return seen.Buttons[0]
	}
	return ""
}

// SiteFile writes site.yaml. The password is the stored secret of that name.
func (l Login) SiteFile(origin, path, secretName string, origins []string) string {
	text := fmt.Sprintf("url: %q\n", origin+map[bool]string{true: path}[l.Steps == nil])
	if origins != nil {
		text += "# The login went to these too.\norigins: [" + strings.Join(origins, ", ") + "]\n"
	}
	if l.Prompt != "" {
		text += fmt.Sprintf("logged_out: {field: %q}\n", l.Prompt)
	}
	if l.ByHand {
		return text + "login: manual\n"
	}
	if l.Steps != nil {
		text += fmt.Sprintf("accounts:\n  - user: %q\n    password: ${secret.%s}\nlogin:\n  - navigate: %q\n  - %s\n", l.User, secretName, cmp.Or(path, "/"), strings.Join(l.Steps, "\n  - "))
		text += "# If two windows of one login can fill two forms at once, orders can go side by side:\n# stateless: true\n"
	}
	return text
}
