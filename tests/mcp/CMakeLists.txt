# The official SDK's clients against the real server. They are installed from npm into the build folder on first use.
add_test(NAME mcp_sdk COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run.sh" "${CMAKE_CURRENT_BINARY_DIR}/sdk" "$<TARGET_FILE:daybook>")
set_tests_properties(mcp_sdk PROPERTIES TIMEOUT 900)
