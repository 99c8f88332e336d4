local Camp = {}

function Camp:begin_play()
	while true do
		wait(1.5)
		self.sent += 1
		local angle = math.random() * 2 * math.pi
		local place = vector.create(math.cos(angle), math.sin(angle), 0) * 15
		world.spawn(if self.sent % 3 == 0 then "Sapper" else "Raider", place)
	end
end

return Camp
