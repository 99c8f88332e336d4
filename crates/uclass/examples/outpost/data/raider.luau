local steering = require("./steering")

local BRAVE = true

local Raider = { implements = { "Target" } }

function Raider:tick(delta)
	local tower = world.actors("Tower")[1]
	if not BRAVE then
		steering.step(self, tower, -self.speed * delta)
	elseif steering.distance(self, tower) > 2 then
		steering.step(self, tower, self.speed * delta)
	else
		self:attack(tower, delta)
	end
end

function Raider:attack(tower, delta)
	self.cooldown -= delta
	if self.cooldown <= 0 then
		self.cooldown = 0.5
		tower:take_damage(1)
	end
end

function Raider:hit(damage)
	self.health = math.max(self.health - damage, 0)
	if self.health > 0 then
		return false
	end
	self:destroy()
	return true
end

return Raider
