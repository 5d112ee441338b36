add_executable(bench bench.c corpus.c vocabulary.c)
target_link_libraries(bench PRIVATE daybook_src)
