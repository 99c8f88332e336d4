-- Sets up the globals and the metatables that scripts see, before all that is frozen.
--
-- `gate(question, ...)` is the only way to the game. It gives an answer, or nil and an error.
local gate, spend, out_of_memory, unknown_global, library_functions = ...

local yield, raw_pcall, raw_error = coroutine.yield, pcall, error

local function ask(question, ...)
	local answer, fault = gate(question, ...)
	if fault then
		raw_error(fault, 0)
	end
	return answer
end

-- No clock, no compiler, no view of the heap or the stack, and no threads but those that wait.
for _, name in { "collectgarbage", "coroutine", "gcinfo", "getfenv", "loadstring", "newproxy", "require", "setfenv" } do
	_G[name] = nil
end

-- A spent budget fails each further step, so only a refused allocation could be swallowed.
local function checked(succeeded, ...)
	if not succeeded and ... == "not enough memory" then
		out_of_memory()
	end
	return succeeded, ...
end

function pcall(...)
	return checked(raw_pcall(...))
end

local function handled(handler, succeeded, ...)
	if succeeded then
		return true, ...
	end
	return false, select(2, checked(raw_pcall(handler, ...)))
end

function xpcall(body, handler, ...)
	return handled(handler, checked(raw_pcall(body, ...)))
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
	ask("may_wait", 0)
	ask("stand_in", name, ...)
	yield("stand_in")
end

function expendable()
	ask("expendable")
end

-- Structs and containers inside objects

-- The old values of the places that have been assigned over, which those stand for from then on.
local detached = setmetatable({}, { __mode = "ks" })

local function is_place(value)
	return type(value) == "userdata" and typeof(value) ~= "Object" and not detached[value]
end

local function iterate(place)
	if detached[place] then
		return next, detached[place]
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

for _, name in { "pairs", "ipairs" } do
	local plain = _G[name]
	_G[name] = function(value)
		if is_place(value) then
			return iterate(value)
		end
		return plain(detached[value] or value)
	end
end

-- These loop in C, where no step is counted, so they pay for their tables first.
for _, name in { "clear", "clone", "concat", "find", "foreach", "foreachi", "maxn", "sort", "unpack" } do
	local plain = table[name]
	table[name] = function(list, ...)
		if type(list) == "table" then
			spend(rawlen(list))
		end
		return plain(list, ...)
	end
end

-- So do these, for the bytes that they may compare. A step is 64 of those.
local function pay_for_bytes(count)
	if count > 1024 then
		spend(count / 64)
	end
end

local function length(text)
	return if type(text) == "string" then #text else 0
end

do
	local find = string.find
	for _, name in { "find", "gmatch", "gsub", "match", "split" } do
		local plain = string[name]
		string[name] = function(text, pattern, ...)
			-- Luau counts the steps of a match, but not those inside `%b`.
			local is_balanced = length(pattern) > 0 and find(pattern, "%b", 1, true)
			pay_for_bytes(length(text) * (if is_balanced then length(text) / 64 else 1 + length(pattern) / 16))
			return plain(text, pattern, ...)
		end
	end
end

for _, entry in { { utf8, "len" }, { utf8, "offset" }, { _G, "tonumber" } } do
	local library, name = entry[1], entry[2]
	local plain = library[name]
	library[name] = function(text, ...)
		pay_for_bytes(length(text))
		return plain(text, ...)
	end
end

do
	local insert, remove, move = table.insert, table.remove, table.move
	local function pay_for_shift(list, position)
		if type(list) == "table" and type(position) == "number" then
			spend((rawlen(list) - position) / 16)
		end
	end
	function table.insert(list, ...)
		pay_for_shift(list, select("#", ...) > 1 and ...)
		insert(list, ...)
	end
	function table.remove(list, ...)
		pay_for_shift(list, ...)
		return remove(list, ...)
	end
	function table.move(list, first, last, ...)
		spend(last - first)
		return move(list, first, last, ...)
	end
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
		return plain(if is_place(list) then ask("clone", list) else detached[list] or list, ...)
	end
end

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
		local copy = if is_place(list) then ask("clone", list) else detached[list] or list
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
