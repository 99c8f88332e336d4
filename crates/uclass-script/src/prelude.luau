-- Sets up the globals and the metatables through which scripts see the game, before all that is frozen.
--
-- `gate(question, ...)` is the only way to the game. It gives an answer, or nil and an error. `standard` is
-- what `standard.luau` returns.
local gate, standard, unknown_global, library_functions = ...

local yield, raw_error = coroutine.yield, error
_G.coroutine = nil

local function ask(question, ...)
	local answer, fault = gate(question, ...)
	if fault then
		raw_error(fault, 0)
	end
	return answer
end

function print(...)
	local parts = table.pack(...)
	for at = 1, parts.n do
		parts[at] = tostring(parts[at])
	end
	ask("print", table.concat(parts, "\t"))
end

function math.random(...)
	return ask("random", ...)
end

function math.randomseed(seed)
	ask("randomseed", seed)
end

-- Waits

function wait(seconds)
	ask("may_wait", seconds)
	yield("time", seconds)
end

function next_frame()
	ask("may_wait", 0)
	return yield("frame")
end

function wait_until(condition)
	while not condition() do
		next_frame()
	end
end

local function wait_for_event(event, seconds)
	ask("may_wait", seconds or 0)
	if yield("event", event, seconds) then
		local heard = ask("heard", event)
		return true, table.unpack(heard.arguments or {}, 1, heard.count)
	end
	return false
end

function stand_in(name, ...)
	ask("stand_in", name, ...)
	yield("stand_in")
end

function expendable()
	ask("expendable")
end

-- Structs and containers inside objects

-- The old values of the places that have been assigned over, which those stand for from then on.
local detached = standard.detached

local function is_place(value)
	return type(value) == "userdata" and typeof(value) ~= "Object" and not detached[value]
end

local function iterate(place)
	if detached[place] then
		return standard.in_order(detached[place])
	end
	local keys, at = ask("keys", place), 0
	return function()
		at += 1
		-- A list has no keys, and may get shorter during the loop.
		local key = if keys then keys[at] elseif at <= #place then at else nil
		if key ~= nil then
			return key, ask("index", place, key)
		end
		return nil
	end
end

-- The table that a value stands for, or a copy if it is a place.
local function as_table(value)
	return if is_place(value) then ask("clone", value) else detached[value] or value
end

do
	local plain_next, plain_ipairs = next, ipairs
	function next(subject, last)
		return plain_next(as_table(subject), last)
	end
	function ipairs(list)
		if is_place(list) then
			return iterate(list)
		end
		return plain_ipairs(as_table(list))
	end
end

function pairs(subject)
	if is_place(subject) then
		return iterate(subject)
	end
	subject = as_table(subject)
	if type(subject) ~= "table" then
		raw_error(`invalid argument #1 to 'pairs' (table expected, got {typeof(subject)})`, 0)
	end
	return next, subject, nil
end

-- Each `for .. in` of a script calls this with what its head has given.
local function each(iterator, subject, last)
	if type(iterator) == "table" then
		return standard.iterator_of(iterator), subject, last
	elseif iterator == next and type(subject) == "table" and last == nil then
		return standard.in_order(subject)
	end
	return iterator, subject, last
end

for _, name in { "clear", "clone", "insert", "remove" } do
	local plain = table[name]
	table[name] = function(list, ...)
		if is_place(list) then
			return ask(name, list, ...)
		end
		return plain(detached[list] or list, ...)
	end
end

for _, name in { "concat", "unpack" } do
	local plain = table[name]
	table[name] = function(list, ...)
		return plain(as_table(list), ...)
	end
end

unpack = table.unpack

do
	local find, sort = table.find, table.sort
	-- A destroyed object reads as nil, at which a search of a copy would stop.
	function table.find(list, sought, first)
		if not is_place(list) then
			return find(detached[list] or list, sought, first)
		end
		for at = first or 1, #list do
			if list[at] == sought then
				return at
			end
		end
		return nil
	end
	function table.sort(list, ...)
		local copy = as_table(list)
		sort(copy, ...)
		if is_place(list) then
			ask("replace", list, copy)
		end
	end
end

-- Objects, the world and tables of data

local methods = {}

local function method(name)
	methods[name] = methods[name]
		or function(receiver, ...)
			if name == "wait" and is_place(receiver) then
				return wait_for_event(receiver, ...)
			end
			return ask("call", receiver, name, ...)
		end
	return methods[name]
end

local function library(name)
	local functions = {}
	for _, full_name in library_functions do
		local owner, member = table.unpack(string.split(full_name, "."))
		if owner == name then
			functions[member] = function(...)
				return ask("call", nil, full_name, ...)
			end
		end
	end
	return setmetatable(functions, {
		__index = function(_, member)
			ask("missing", name, member)
		end,
		__metatable = false,
	})
end

world, data = library("world"), library("data")

setmetatable(_G, {
	__index = function(_, name)
		raw_error(unknown_global(name), 2)
	end,
	__metatable = false,
})

return {
	detached = detached,
	each = each,
	method = method,
	index = function(receiver, key)
		return if detached[receiver] then detached[receiver][key] else ask("index", receiver, key)
	end,
	assign = function(receiver, key, value)
		if detached[receiver] then
			detached[receiver][key] = value
		else
			ask("assign", receiver, key, value)
		end
	end,
	length = function(place)
		return if detached[place] then #detached[place] else ask("length", place)
	end,
	describe = function(receiver)
		return if detached[receiver] then "table" else ask("describe", receiver)
	end,
	is_equal = function(first, second)
		return if is_place(first) and is_place(second) then ask("is_equal", first, second) else rawequal(first, second)
	end,
	iterate = iterate,
	refuse_global = function(_, name)
		raw_error(`\`{name}\` is not declared: write \`local {name}\`, or keep state in a property`, 2)
	end,
	requiring = function(load)
		return function(path)
			local module, fault = load(path)
			if fault then
				raw_error(fault, 0)
			end
			return module
		end
	end,
}
