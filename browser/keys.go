package browser

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/erpclerk/erpclerk/internal/fault"
)

// Key is one key of a US keyboard, with its modifiers.
type Key struct {
	name, code, text   string
	virtual, modifiers int64
}

const (
	alt = 1 << iota
	control
	meta
	shift
)

// imeKey is the key code that pages see while an input method writes a character.
const imeKey = 229

var modifierNames = map[string]int64{"alt": alt, "option": alt, "control": control, "ctrl": control, "meta": meta, "cmd": meta, "shift": shift}

// Keys that the actions press by themselves.
var (
	Enter     = Key{name: "Enter", code: "Enter", text: "\r", virtual: 13}
	Tab       = Key{name: "Tab", code: "Tab", virtual: 9}
	Escape    = Key{name: "Escape", code: "Escape", virtual: 27}
	Backspace = Key{name: "Backspace", code: "Backspace", virtual: 8}
	End       = Key{name: "End", code: "End", virtual: 35}
)

var namedKeys = func() map[string]Key {
	keys := map[string]Key{"enter": Enter, "return": Enter, "tab": Tab, "escape": Escape, "esc": Escape, "backspace": Backspace, "end": End, "space": keyOf(' ')}
	virtual := map[string]int64{
		"PageUp": 33, "PageDown": 34, "Home": 36, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Insert": 45, "Delete": 46,
	}
	for n := range 12 {
		virtual["F"+strconv.Itoa(n+1)] = int64(112 + n)
	}
	for name, number := range virtual {
		key := Key{name: name, code: name, virtual: number}
		keys[strings.ToLower(name)], keys[strings.ToLower(strings.TrimPrefix(name, "Arrow"))] = key, key
	}
	return keys
}()

var punctuation = []struct {
	plain, shifted rune
	code           string
	virtual        int64
}{
	{' ', ' ', "Space", 32}, {';', ':', "Semicolon", 186}, {'=', '+', "Equal", 187}, {',', '<', "Comma", 188},
	{'-', '_', "Minus", 189}, {'.', '>', "Period", 190}, {'/', '?', "Slash", 191}, {'`', '~', "Backquote", 192},
	{'[', '{', "BracketLeft", 219}, {'\\', '|', "Backslash", 220}, {']', '}', "BracketRight", 221}, {'\'', '"', "Quote", 222},
}

func keyOf(char rune) Key {
	key := Key{name: string(char), text: string(char), virtual: imeKey}
	upper := unicode.ToUpper(char)
	shiftedDigit := strings.IndexRune(")!@#$%^&*(", char)
	switch {
	case char < utf8.RuneSelf && unicode.IsLetter(char):
		key.code, key.virtual = "Key"+string(upper), int64(upper)
		if char == upper {
			key.modifiers = shift
		}
	case char >= '0' && char <= '9':
		key.code, key.virtual = "Digit"+string(char), int64(char)
	case shiftedDigit >= 0:
		key.code, key.virtual, key.modifiers = "Digit"+strconv.Itoa(shiftedDigit), int64('0'+shiftedDigit), shift
	}
	for _, mark := range punctuation {
		if char == mark.plain || char == mark.shifted {
			key.code, key.virtual = mark.code, mark.virtual
			if char != mark.plain {
				key.modifiers = shift
			}
		}
	}
	return key
}

// KeysOf returns the keys that type a line of text.
func KeysOf(text string) []Key {
	var keys []Key
	for _, char := range text {
		keys = append(keys, keyOf(char))
	}
	return keys
}

// ParseKey reads a chord such as "Enter", "F8" or "Control+S", in any letter case.
func ParseKey(chord string) (Key, error) {
	var modifiers int64
	name := strings.TrimSpace(chord)
	for {
		first, rest, found := strings.Cut(name, "+")
		modifier := modifierNames[strings.ToLower(strings.TrimSpace(first))]
		if !found || modifier == 0 {
			break
		}
		modifiers, name = modifiers|modifier, strings.TrimSpace(rest)
	}
	key, known := namedKeys[strings.ToLower(name)]
	if !known {
		if utf8.RuneCountInString(name) != 1 {
			return key, fault.New(fault.InvalidInput, "%q is not a key", chord).WithHint("Examples: Enter, Tab, Escape, F8, ArrowDown, Control+S.")
		}
		if modifiers != 0 && modifiers&shift == 0 {
			name = strings.ToLower(name) // Control+S names the key, not the capital
		}
		key = KeysOf(name)[0]
	}
	key.modifiers |= modifiers
	if modifiers&^shift != 0 {
		key.text = ""
	}
	return key, nil
}

// OnlyMoves reports whether the key just moves the caret or the focus, or closes something.
func (k Key) OnlyMoves() bool {
	return k.modifiers&^shift == 0 && slices.Contains([]string{"Tab", "Escape", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Home", "End", "PageUp", "PageDown", "Backspace"}, k.name)
}

// IsShortcut reports whether the key types nothing and is not Enter, so that only the page can give it a meaning.
func (k Key) IsShortcut() bool { return k.modifiers&^shift != 0 || k.text == "" }
