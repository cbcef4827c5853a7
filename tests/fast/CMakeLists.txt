if(NOT TARGET mixel-fast)
  return()
endif()

# In Python, because FAST's callers are: nipype runs the program, and nibabel reads what it writes.
# Debian's Python is the one that sees Debian's packages.
foreach(suite IN ITEMS callers options nipype)
  add_test(NAME Fast.${suite} COMMAND /usr/bin/python3 -B -m unittest -v ${suite}_test
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(Fast.${suite} PROPERTIES ENVIRONMENT MIXEL_FAST=$<TARGET_FILE:mixel-fast>)
endforeach()
