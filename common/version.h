#pragma once

#define BRUSHWORK_VERSION "1.0.0"
