-- Makes Luau's own library pay for its work, and give the same results on every run.
--
-- `spend(steps, are_comparisons?)` charges the call. `weigh(table)` charges for all a table's slots, empty
-- ones too. `metatable_of(table)` looks past `__metatable`.
local spend, weigh, metatable_of, out_of_memory = ...

local raw_next, raw_pcall, raw_sort = next, pcall, table.sort

-- No clock, no compiler, no view of the heap or the stack, and no threads but those that wait.
for _, name in { "collectgarbage", "gcinfo", "getfenv", "loadstring", "newproxy", "require", "setfenv" } do
	_G[name] = nil
end

-- Replaces functions by ones that call `before` with their arguments first.
local function precede(library, names, before)
	for _, name in names do
		local plain = library[name]
		library[name] = function(...)
			before(...)
			return plain(...)
		end
	end
end

local function metamethod(value, name)
	local metatable = getmetatable(value) ~= nil and metatable_of(value)
	return if metatable then rawget(metatable, name) else nil
end

-- Errors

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

-- The order of keys

local function is_position(key)
	return type(key) == "number" and key >= 1 and key % 1 == 0
end

local RANKS = { number = 2, string = 3, boolean = 4, vector = 5 }

local function rank(key)
	return if is_position(key)
		then 1
		else RANKS[type(key)] or error(
			"this table has an object, a table or a function as a key, and those have no order that would "
				.. "survive a restore; keep them in a list to go through them",
			0
		)
end

local function precedes(first, second)
	local own, other = rank(first), rank(second)
	if own ~= other then
		return own < other
	elseif type(first) == "boolean" then
		return second and not first
	elseif type(first) == "vector" then
		local axis = if first.x ~= second.x then "x" elseif first.y ~= second.y then "y" else "z"
		return first[axis] < second[axis]
	end
	return first < second
end

local NO_KEYS = {}

-- In order, all but the positions up to `last`.
local function keys_after(subject, last)
	weigh(subject)
	-- Luau has a list's elements before all other keys.
	if last > 0 and rawget(subject, last) ~= nil and raw_next(subject, last) == nil then
		return NO_KEYS
	end
	local keys, are_strings = {}, true
	for key in raw_next, subject do
		if type(key) == "string" then
			table.insert(keys, key)
		elseif rank(key) > 1 or key > last then
			are_strings = false
			table.insert(keys, key)
		end
	end
	if are_strings then
		spend(#keys, true)
	end
	raw_sort(keys, if are_strings then nil else precedes)
	return keys
end

local function in_order(subject)
	local at, keys = 0, nil
	return function()
		if not keys then
			local element = rawget(subject, at + 1)
			if element ~= nil then
				at += 1
				return at, element
			end
			at, keys = 0, keys_after(subject, at)
		end
		while at < #keys do
			at += 1
			local value = rawget(subject, keys[at])
			if value ~= nil then
				return keys[at], value
			end
		end
		return nil
	end
end

function next(subject, last)
	local following = if last == nil then 1 elseif is_position(last) then last + 1 else nil
	if following == nil or rawget(subject, following) == nil then
		following = nil
		weigh(subject)
		for key in raw_next, subject do
			rank(key)
			if (last == nil or precedes(last, key)) and (following == nil or precedes(key, following)) then
				following = key
			end
		end
	end
	if following == nil then
		return nil
	end
	return following, rawget(subject, following)
end

function table.foreach(subject, visit)
	for key, value in in_order(subject) do
		local result = visit(key, value)
		if result ~= nil then
			return result
		end
	end
end

-- What a loop goes through in place of what its head has given, if that is a table.
local function iterator_of(subject)
	local is_its_own = metamethod(subject, "__iter") ~= nil or metamethod(subject, "__call") ~= nil
	return if is_its_own then subject else in_order(subject)
end

-- Addresses and the collector

local function without_address(value)
	local kind = type(value)
	return if kind == "function" or (kind == "table" and metamethod(value, "__tostring") == nil) then kind else value
end

do
	local plain, format = tostring, string.format
	function tostring(value)
		return plain(without_address(value))
	end
	-- Strings between backticks come here too.
	function string.format(pattern, ...)
		for at = 1, select("#", ...) do
			local kind = type((select(at, ...)))
			if kind == "table" or kind == "function" then
				local values = table.pack(...)
				for later = at, values.n do
					values[later] = without_address(values[later])
				end
				return format(pattern, table.unpack(values, 1, values.n))
			end
		end
		return format(pattern, ...)
	end
end

local detached = setmetatable({}, { __mode = "ks" })

precede(_G, { "setmetatable" }, function(_, metatable)
	if type(metatable) == "table" and rawget(metatable, "__mode") ~= nil then
		error("there are no weak tables, since no restore could repeat what the collector does to them", 0)
	end
end)

-- Functions that loop in C, where no step is counted, and so pay first

precede(table, { "clear", "maxn" }, function(subject)
	weigh(subject)
end)

precede(table, { "concat", "find", "foreachi" }, function(list, _, first)
	if type(list) == "table" then
		spend(rawlen(list))
		-- A range may lie beyond the list's end.
		if first ~= nil then
			weigh(list)
		end
	end
end)

precede(table, { "sort" }, function(list)
	spend(if type(list) == "table" then rawlen(list) else 0, true)
end)

precede(table, { "move" }, function(_, first, last)
	spend(last - first)
end)

local function pay_for_shift(list, position)
	if type(list) == "table" and position then
		spend((rawlen(list) - (tonumber(position) or 0)) / 16)
	end
end

precede(table, { "remove" }, pay_for_shift)
precede(table, { "insert" }, function(list, ...)
	pay_for_shift(list, select("#", ...) > 1 and ...)
end)

local function length(text)
	return if type(text) == "string" then #text else 0
end

-- A step is 64 of them.
local function pay_for_bytes(count)
	if count > 1024 then
		spend(count / 64)
	end
end

local find = string.find
precede(string, { "find", "gmatch", "gsub", "match", "split" }, function(text, pattern)
	-- Luau counts the steps of a match, but not those inside `%b`.
	local is_balanced = length(pattern) > 0 and find(pattern, "%b", 1, true)
	pay_for_bytes(length(text) * (if is_balanced then length(text) / 64 else 1 + length(pattern) / 16))
end)

local function pay_for_text(text)
	pay_for_bytes(length(text))
end

precede(string, { "pack", "packsize", "unpack" }, pay_for_text)
precede(utf8, { "len", "offset" }, pay_for_text)
precede(_G, { "tonumber" }, pay_for_text)

-- These may give any number of values, which the meter sees when a function of ours returns them.
for library, name in { [string] = "byte", [utf8] = "codepoint", [table] = "unpack" } do
	local plain = library[name]
	library[name] = function(...)
		return plain(...)
	end
end

return { detached = detached, in_order = in_order, iterator_of = iterator_of }
