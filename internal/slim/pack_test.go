package slim

import (
	"reflect"
	"slices"
	"strconv"
	"testing"
)

// fill sets every field, however deep, and gives each list two elements.
func fill(v reflect.Value, count *int) {
	*count++
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), count)
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(0), count)
		fill(v.Index(1), count)
	case reflect.String:
		v.SetString(strconv.Itoa(*count % 50)) // so that some come twice
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Uint8:
		v.SetUint(200)
	default:
		v.SetInt(int64(-*count))
	}
}

// This fails when a type gains a field that its pack method lacks.
func TestPackKeepsEveryField(t *testing.T) {
	var full rememberedFile
	fill(reflect.ValueOf(&full).Elem(), new(0))
	files := []rememberedFile{full, {}, full}
	if got := unpack(pack(files)); !reflect.DeepEqual(got, files) {
		t.Errorf("got %+v\nwant %+v", got, files)
	}
}

func TestDamagedOutlinesAreNotUsed(t *testing.T) {
	data := pack([]rememberedFile{{Version: "1", Outline: outline{Units: []unit{{Name: "f", Line: 300}}}}})
	for i := range data {
		flipped := slices.Clone(data)
		flipped[i] ^= 0x80
		if unpack(flipped) != nil || unpack(data[:i]) != nil {
			t.Errorf("damage at byte %d of %d went unnoticed", i, len(data))
		}
	}
}
