package table

type entry struct{ Value int32 }

var Entries []entry
