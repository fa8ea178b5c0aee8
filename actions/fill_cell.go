package actions

import (
	"context"

	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// editCell fills a cell that has no control until it is clicked, or double-clicked.
func (f *filling) editCell(ctx context.Context) (*field, error) {
	readonly := fault.New(fault.ReadOnly, "%q in row %d opens no editor", f.field.Label, f.field.Row).WithHint("Nothing was changed.")
	if link, err := ask[bool](ctx, f.world, "isLink", f.home); err != nil {
		return nil, err
	} else if link {
		return nil, readonly
	}
	cell := f.field
	for count := 1; count <= 2; count++ {
		if err := f.tab.clickElement(ctx, f.world, cell.ID, count); err != nil {
			return nil, err
		}
		editor, err := ask[*field](ctx, f.world, "editor", f.home)
		if err != nil {
			return nil, err
		}
		if editor != nil {
			f.field = editor
			if f.point, err = pointOf(ctx, f.world, editor.ID); err != nil {
				return nil, err
			}
			return f.run(ctx)
		}
		if seen, err := f.look(ctx); err != nil {
			return nil, err
		} else if seen.Calendar != nil {
			return f.choose(ctx)
		}
		// The click may have drawn the row anew.
		if cell, err = f.readBack(ctx); err != nil {
			return nil, err
		}
		if cell.Value != f.field.Value && cell.Anchor == f.field.Anchor { // the click itself is the edit
			if f.holds(cell) {
				return cell, nil
			}
			return nil, f.refusal(cell).WithHint("The click on the cell has changed it, and it was %q.", shorten(f.field.Value, maxValue))
		}
	}
	return nil, readonly
}

// closeEditor commits an editor that leaving has not closed. This is the one place where Enter is pressed unasked.
func (f *filling) closeEditor(ctx context.Context) error {
	open, err := ask[*field](ctx, f.world, "state", f.field.ref)
	if err != nil || open == nil || f.picked != nil && open.Lookup {
		return f.thenSettle(ctx, err)
	}
	if f.pickedDay { // the focus would open the calendar again, where Enter picks another day
		if closed, err := f.leaveEditorByClick(ctx); closed || err != nil {
			return err
		}
	}
	if focused, err := ask[bool](ctx, f.world, "focus", f.field.ref); err != nil || !focused {
		return err
	}
	if err := f.thenSettle(ctx, f.pressDisarmed(ctx, browser.Enter)); err != nil {
		return err
	}
	if err := f.blur(ctx); err != nil {
		return err
	}
	_, err = f.leaveEditorByClick(ctx)
	return err
}

// leaveEditorByClick is for grids that take the value only at a click elsewhere, and too late for that click to be Save.
func (f *filling) leaveEditorByClick(ctx context.Context) (closed bool, err error) {
	open, err := ask[*field](ctx, f.world, "state", f.field.ref)
	if err != nil || open == nil {
		return true, f.thenSettle(ctx, err)
	}
	if err := f.thenSettle(ctx, tell(ctx, f.world, "clickBeside", f.home)); err != nil {
		return false, err
	}
	if open, err = ask[*field](ctx, f.world, "state", f.field.ref); err != nil {
		return true, f.thenSettle(ctx, err)
	}
	return open == nil, nil
}
