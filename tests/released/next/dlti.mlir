module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i64, i64 = dense<[32, 64]> : vector<2xi64>, "dlti.endianness" = "big", "dlti.function_pointer_alignment" = #dlti.function_pointer_alignment<32, function_dependent = false>>, dlti.map = #dlti.map<"caches" = #dlti.map<i32 = 4 : i64>, "none" = #dlti.map<>>, dlti.target_system_spec = #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"lanes" = 8 : ui32>>, t.entry = #dlti.dl_entry<"key", unit>} {
}

// -----
"builtin.module"() ({
^bb0:
}) {dlti.dl_spec = #dlti.dl_spec<index = 32 : i64, i64 = dense<[32, 64]> : vector<2xi64>, "dlti.endianness" = "big", "dlti.function_pointer_alignment" = #dlti.function_pointer_alignment<32, function_dependent = false>>, dlti.map = #dlti.map<"caches" = #dlti.map<i32 = 4 : i64>, "none" = #dlti.map<>>, dlti.target_system_spec = #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"lanes" = 8 : ui32>>, t.entry = #dlti.dl_entry<"key", unit>} : () -> ()
