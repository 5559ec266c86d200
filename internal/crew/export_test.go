package crew

// RotateFrom makes rank 0 behave as if it had so many bytes of cache.
func (e *Engine) RotateFrom(cache int64) { e.member.rotation.cache = cache }
