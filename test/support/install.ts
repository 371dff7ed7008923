// Installs the programs that the tests need, so that steps of .ci/run which run side by side do not each begin to.
import { installBinaries, installTools } from "./binaries.js";

installBinaries();
installTools();
