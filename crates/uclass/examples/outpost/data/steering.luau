local steering = {}

function steering.distance(actor, other)
	return vector.magnitude(other:location() - actor:location())
end

-- Moves `actor` that far towards `other`.
function steering.step(actor, other, length)
	actor:add_offset(vector.normalize(other:location() - actor:location()) * length)
end

return steering
