-- A raider that blows itself up. It inherits `tick` and `hit`.
local Sapper = {}

function Sapper:attack(tower)
	if self.is_lit then
		return
	end
	self.is_lit = true
	wait(1)
	tower:take_damage(10)
	self:destroy()
end

return Sapper
