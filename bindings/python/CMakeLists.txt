# The compiled half of the Python package. It uses Python's stable ABI, so one build serves 3.11 and every later version.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

Python_add_library(recsys_python MODULE native/answers.cpp native/arguments.cpp native/module.cpp)
target_compile_definitions(recsys_python PRIVATE Py_LIMITED_API=0x030B0000)
target_link_libraries(recsys_python PRIVATE recsys recsys_warnings)
set_target_properties(recsys_python PROPERTIES OUTPUT_NAME _native SUFFIX .abi3.so INSTALL_RPATH $ORIGIN)

# A wheel cannot hold links, so the library goes in once, under its soname.
install(TARGETS recsys_python LIBRARY DESTINATION recsys COMPONENT python)
install(PROGRAMS $<TARGET_FILE:recsys> DESTINATION recsys RENAME $<TARGET_SONAME_FILE_NAME:recsys> COMPONENT python)
