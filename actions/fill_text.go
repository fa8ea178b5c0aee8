package actions

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

// maxKeys is the longest text that is sent key by key. No mask or suggestion list reads a longer one.
const maxKeys = 200

// typeIn types, settles, picks the exact suggestion if there is one, leaves, settles, and reads.
func (f *filling) typeIn(ctx context.Context) (*field, error) {
	before := *f.field
	text, err := f.spell(ctx)
	if err != nil {
		return nil, err
	}
	if err := f.checkFits(text); err != nil {
		return nil, err
	}
	if text == before.Value && !f.inEditor() && !before.Invalid && f.carried(&before, &before) {
		return &before, nil
	}
	if after, err := f.askCalendar(ctx, &before); after != nil || err != nil {
		return after, err
	}
	after, err := f.enterText(ctx, text)
	if fault.Is(err, fault.ReadOnly) && !f.listed && !f.confirms {
		// A box that hands the focus on may have opened a list instead.
		if seen, _ := f.look(ctx); seen.Open {
			return f.choose(ctx)
		}
	}
	if err == nil && f.confirms && after.Value == before.Value && strings.Count(text, ":") == 1 {
		if err = f.tab.clickElement(ctx, f.world, f.field.ID, 1); err == nil {
			after, err = f.enterText(ctx, text+":00") // it may insist on seconds
		}
	}
	if err != nil {
		if fault.Is(err, fault.Ambiguous) || fault.Is(err, fault.NotFound) {
			return nil, f.undo(ctx, before.Value, fault.From(err))
		}
		return nil, err
	}
	failure := f.verify(&before, after, text)
	if failure != nil && f.mayWantOtherFormat() {
		if retried, err := f.tryDateFormats(ctx, &before); retried != nil || err != nil {
			return retried, err
		}
		failure.Hint = "If the site writes dates another way, set format.date in its file."
	}
	if failure != nil {
		return nil, f.undo(ctx, before.Value, failure)
	}
	return after, nil
}

var isoShape = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)

func (f *filling) checkFits(text string) error {
	if limit := f.field.MaxLength; limit > 0 && len(utf16.Encode([]rune(text))) > limit && !f.field.Lookup {
		return fault.New(fault.Rejected, "%q takes at most %d characters, so the ERP would cut the value", f.field.Label, limit).WithHint("Nothing was changed.")
	}
	if _, exists := value.ParseISO(f.wanted); !exists && f.field.Dated && isoShape.MatchString(f.wanted) && f.valueType != restoring {
		return fault.New(fault.InvalidInput, "there is no such date as %s", f.wanted).WithHint("Nothing was changed.")
	}
	if strings.ContainsAny(text, "\r\n") && f.field.Kind != kindTextarea && f.field.Kind != kindRichtext {
		return fault.New(fault.InvalidInput, "%q takes one line", f.field.Label).WithHint("Nothing was changed.")
	}
	return nil
}

// nativeTypes are inputs that the browser draws in segments, and whose value has one fixed spelling.
var nativeTypes = []string{"date", "datetime-local", "time", "month", "week", "color", "range"}

// spell writes the value as the field wants it.
func (f *filling) spell(ctx context.Context) (string, error) {
	_, isDate := value.ParseISO(f.wanted)
	isDate = isDate && (f.valueType == DateValue || f.field.Dated || len(value.ReadDate(f.field.Value, "")) > 0)
	f.spelling = value.Spelling{Point: f.tab.site.Point, Numeric: f.valueType == NumberValue || f.field.Numeric || f.field.Type == "number"}
	switch {
	case f.field.Type == "number":
		f.spelling.Point = value.Dot
		return f.wanted, nil
	case f.field.Type == "datetime-local":
		return strings.Replace(f.wanted, " ", "T", 1), nil
	case f.valueType == restoring || f.valueType == TextValue || slices.Contains(nativeTypes, f.field.Type) || !isDate && !value.IsNumber(f.wanted):
		return f.wanted, nil
	}
	site, err := f.tab.Spelling(ctx)
	f.spelling.Point = site.Point
	if isDate {
		f.spelling.Date = f.dateFormat(site.Date)
		return f.spelling.Date.Spell(f.wanted), err
	}
	// To an ERP that writes 10,5, a typed 10.5 is 105. So a fraction is a number wherever the field does not say that it is a text.
	fraction := strings.Contains(f.wanted, ".") && (f.spelling.Numeric || f.field.Kind == kindText && !takesText.MatchString(f.field.Label))
	if fraction && site.Point == 0 && strings.HasPrefix(string(site.Date), "dd.") && err == nil {
		err = fault.New(fault.Ambiguous, "the site writes dates as %s, so it may want a decimal comma, and no number on its pages has shown that yet", site.Date).
			WithHint("Nothing was changed. Set format.number in the site file, or first read a page that shows an amount.")
	}
	if f.spelling.Numeric || fraction && site.Point == value.Comma || value.PointOf([]string{f.field.Value}) == value.Comma {
		f.spelling.Numeric = true
		return site.Point.Spell(f.wanted), err
	}
	return f.wanted, err
}

// takesText goes by a caption's last word: an Account is a text, and an Account Balance is not.
var takesText = regexp.MustCompile(`(?i)(\b(version|revision|release|code|id|no|nr|ref|reference|name|title|subject|description|text|memo|notes?|remarks?|comments?|account|serial|search)|` +
	`number|nummer|bezeichnung|beschreibung|bemerkung|konto|版本|编码|号|名称|标题|备注|说明|摘要)\.?$`)

// dateFormat prefers what the field itself says or shows to what holds for the site.
func (f *filling) dateFormat(site value.DateFormat) value.DateFormat {
	if advertised, ok := value.ParseDateFormat(f.field.Format); ok {
		return advertised
	}
	if shown := value.DateFormatOf([]string{f.field.Value}); shown != "" {
		return shown
	}
	return site
}

func (f *filling) enterText(ctx context.Context, text string) (*field, error) {
	if after, handled, err := f.typeQuietly(ctx, text); handled {
		return after, err
	}
	native := f.field.ref
	if f.mayWantOtherFormat() && f.field.NativePicker != 0 && len(text) == len(time.DateOnly) {
		native = ref{ID: f.field.NativePicker} // the widget then writes the date in its own format
	}
	if native != f.field.ref || slices.Contains(nativeTypes, f.field.Type) {
		if err := tell(ctx, f.world, "setNative", withValue{native, text}); err != nil {
			return nil, err
		}
	} else {
		if err := f.replaceText(ctx, f.field, text); err != nil {
			return nil, err
		}
		if err := f.pickSuggestion(ctx, text); err != nil {
			return nil, err
		}
	}
	return f.leaveAndRead(ctx)
}

func (f *filling) leaveAndRead(ctx context.Context) (*field, error) {
	if err := f.leave(ctx); err != nil {
		return nil, err
	}
	return f.readBack(ctx)
}

type withValue struct {
	ref
	Value string `json:"value"`
}

// replaceText types over what a box holds, and waits for what that causes.
func (f *filling) replaceText(ctx context.Context, box *field, text string) error {
	if err := f.enter(ctx, box); err != nil {
		return err
	}
	page := f.tab.page
	switch {
	case text == "":
		return f.tab.press(ctx, browser.Backspace)
	case box.Keys && len(text) <= maxKeys && !strings.ContainsAny(text, "\r\n\t"):
		keys := browser.KeysOf(text)
		if box.Value != "" {
			keys = slices.Insert(keys, 0, browser.Backspace) // a mask may refuse the first key and keep the old text
		}
		return f.tab.press(ctx, keys...)
	}
	if err := page.Insert(ctx, text); err != nil {
		return err
	}
	if box.Keys {
		return f.tab.press(ctx, browser.End)
	}
	return f.tab.settle(ctx)
}

// enter puts the caret in a box with its text selected. No key is sent unless it is there.
func (f *filling) enter(ctx context.Context, box *field) error {
	entered, err := ask[bool](ctx, f.world, "enter", box.ref)
	if err != nil {
		return err
	}
	switch {
	case !entered:
		err = f.tab.clickElement(ctx, f.world, box.ID, 1)
	case box.Keys:
		err = f.tab.settle(ctx) // masks move the caret a moment after the focus
	default:
		return nil
	}
	if err == nil {
		entered, err = ask[bool](ctx, f.world, "enter", box.ref)
	}
	if err == nil && !entered {
		return fault.New(fault.ReadOnly, "%q does not take the focus", f.field.Label).WithHint("Nothing was changed.")
	}
	return err
}

// leave ends the edit as a person would, and closes what the field has opened.
func (f *filling) leave(ctx context.Context) error {
	if f.field.Keys && !f.inEditor() && f.picked == nil && f.field.Kind != kindRichtext && f.field.Kind != kindTextarea && len(f.offered) == 0 {
		if err := f.pressDisarmed(ctx, browser.Tab); err != nil {
			return err
		}
	}
	if err := f.blur(ctx); err != nil {
		return err
	}
	if f.inEditor() {
		if err := f.closeEditor(ctx); err != nil {
			return err
		}
	}
	unpicked := f.listed && f.picked == nil
	if err := f.closePopup(ctx); err != nil || !unpicked || f.inEditor() {
		return err
	}
	return f.leaveAgain(ctx)
}

// leaveAgain is for a text that matched no suggestion. A lookup judges its text only when it is left with its list closed.
func (f *filling) leaveAgain(ctx context.Context) error {
	if focused, err := ask[bool](ctx, f.world, "focus", f.field.ref); err != nil || !focused {
		return nil //nolint:nilerr // the field has gone, which reading it back reports
	}
	if err := f.thenSettle(ctx, f.pressDisarmed(ctx, browser.Tab)); err != nil {
		return err
	}
	if err := f.blur(ctx); err != nil {
		return err
	}
	return f.closePopup(ctx)
}

func (f *filling) blur(ctx context.Context) error {
	return f.thenSettle(ctx, tell(ctx, f.world, "leave", nil))
}

// pressDisarmed lets the page hear a key that does nothing by itself.
func (f *filling) pressDisarmed(ctx context.Context, key browser.Key) error {
	if err := tell(ctx, f.world, "disarmNextKey", nil); err != nil {
		return f.thenSettle(ctx, err)
	}
	return f.tab.page.Press(ctx, key)
}
