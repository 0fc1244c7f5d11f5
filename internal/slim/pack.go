package slim

import (
	"encoding/binary"
	"hash/crc32"
)

// Outlines repeat a few long import paths millions of times. With encoding/gob a large provider's take 60 MB, and
// reading them back is half of a warm analysis. So they are stored as numbers, with each string given only once.

// pack ends with a checksum, which is why unpack can trust every number.
func pack(files []rememberedFile) []byte {
	p := &packer{writes: true, numberOf: map[string]int{}}
	list(p, &files, (*rememberedFile).pack)
	return binary.BigEndian.AppendUint32(p.data, crc32.ChecksumIEEE(p.data))
}

// unpack gives nothing for damaged data.
func unpack(data []byte) (files []rememberedFile) {
	end := len(data) - crc32.Size
	if end <= 0 || crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) {
		return nil
	}
	list(&packer{data: data[:end]}, &files, (*rememberedFile).pack)
	return files
}

// packer either writes or reads, so that one method of each type serves for both.
type packer struct {
	writes   bool
	data     []byte
	numberOf map[string]int // the strings written so far
	strings  []string       // or those read
}

func number[T ~int | ~uint8](p *packer, n *T) {
	if p.writes {
		p.data = binary.AppendUvarint(p.data, uint64(*n))
		return
	}
	read, size := binary.Uvarint(p.data)
	*n, p.data = T(read), p.data[size:]
}

func (p *packer) flag(set *bool) {
	n := 0
	if *set {
		n = 1
	}
	number(p, &n)
	*set = n == 1
}

// string gives a string's number. A new one takes the next number, and its length and bytes follow.
func (p *packer) string(s *string) {
	if p.writes {
		p.writeString(*s)
		return
	}
	var n, length int
	if number(p, &n); n == len(p.strings) {
		number(p, &length)
		p.strings, p.data = append(p.strings, string(p.data[:length])), p.data[length:]
	}
	*s = p.strings[n]
}

func (p *packer) writeString(s string) {
	if n, known := p.numberOf[s]; known {
		number(p, &n)
		return
	}
	n, length := len(p.numberOf), len(s)
	p.numberOf[s] = n
	number(p, &n)
	number(p, &length)
	p.data = append(p.data, s...)
}

func list[List ~[]T, T any](p *packer, elements *List, pack func(*T, *packer)) {
	length := len(*elements)
	if number(p, &length); !p.writes && length > 0 {
		*elements = make(List, length)
	}
	for i := range *elements {
		pack(&(*elements)[i], p)
	}
}

func (f *rememberedFile) pack(p *packer) {
	p.string(&f.Version)
	list(p, &f.Imported, (*dependency).pack)
	list(p, &f.Outline.Imports, (*importLine).pack)
	list(p, &f.Outline.Units, (*unit).pack)
	p.flag(&f.Outline.Opaque)
}

func (d *dependency) pack(p *packer) {
	p.string(&d.Name)
	p.flag(&d.IsRead)
	p.flag(&d.Standard)
}

func (i *importLine) pack(p *packer) {
	p.string(&i.Path)
	p.string(&i.Name)
	i.Spec.pack(p)
	i.Whole.pack(p)
}

func (s *span) pack(p *packer) {
	number(p, &s.Start)
	number(p, &s.End)
}

func (u *unit) pack(p *packer) {
	number(p, &u.Form)
	p.string(&u.Name)
	u.Owner.pack(p)
	number(p, &u.Parent)
	number(p, &u.Table)
	number(p, &u.Line)
	list(p, &u.Spans, (*span).pack)
	list(p, &u.Patches, (*patch).pack)
	u.Type.pack(p)
	p.flag(&u.Alias)
	list(p, &u.Members, (*member).pack)
	list(p, &u.Values, (*value).pack)
	list(p, &u.Names, (*text).pack)
	u.Declares.pack(p)
	number(p, &u.Announces)
	p.flag(&u.Acts)
	u.Callee.pack(p)
	p.flag(&u.PassesValues)
	u.Mentions.pack(p)
}

func (e *patch) pack(p *packer) {
	number(p, &e.At)
	p.string(&e.Text)
}

func (m *member) pack(p *packer) {
	p.string(&m.Name)
	m.Type.pack(p)
	p.flag(&m.Embedded)
}

func (v *value) pack(p *packer) {
	p.string(&v.Name)
	v.Text.pack(p)
}

func (m *mentions) pack(p *packer) {
	list(p, &m.Imports, func(index *int, p *packer) { number(p, index) })
	list(p, &m.Symbols, (*symbol).pack)
	list(p, &m.Selections, (*selection).pack)
	list(p, &m.Lookups, (*lookup).pack)
	list(p, &m.Writes, (*symbol).pack)
	p.flag(&m.CallsValue)
}

func (s *symbol) pack(p *packer) {
	p.string(&s.Package)
	p.string(&s.Name)
}

func (o *operand) pack(p *packer) {
	o.Root.pack(p)
	p.string(&o.Steps)
}

func (s *selection) pack(p *packer) {
	s.Of.pack(p)
	p.string(&s.Name)
}

func (l *lookup) pack(p *packer) {
	l.In.pack(p)
	l.Key.pack(p)
	p.flag(&l.Sole)
}

func (t *text) pack(p *packer) { list(p, t, (*part).pack) }

func (t *part) pack(p *packer) {
	p.string(&t.Literal)
	p.flag(&t.Provider)
	t.From.pack(p)
}
