package recsys_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"

	"recsys.invalid/recsys"
)

func TestScannedRowsAreWhatWasPutAndWhatEncodingJSONReads(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	letters := []rune("a\"\\\n\x01 ,:[]{}é🔦")
	text := func() (made string) {
		for range random.IntN(6) {
			made += string(letters[random.IntN(len(letters))])
		}
		return made
	}
	rows := make([]recsys.Row, 600)
	for i := range rows {
		rows[i] = recsys.Row{ID: fmt.Sprint(i, "/", text()), Attributes: recsys.Object{}}
		for range random.IntN(4) {
			values := []any{text(), true, false, json.Number("-7"), json.Number("2.5e-07"), []any{}, []any{text(), "z"}}
			rows[i].Attributes["k"+text()] = values[random.IntN(len(values))]
		}
	}
	engine := empty(t)
	check(engine.PutItems(rows...))
	equal(t, must(collect(engine.Items())), rows)

	raw := must(collect(engine.Scan(recsys.Object{"what": "items"})))
	decoded := make([]recsys.Row, len(raw))
	for i := range raw {
		decoder := json.NewDecoder(bytes.NewReader(raw[i]))
		decoder.UseNumber()
		check(decoder.Decode(&decoded[i]))
	}
	equal(t, decoded, rows)
}
