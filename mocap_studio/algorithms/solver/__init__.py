"""From a performer's markers to a skeleton. All of it works on the stage: centimetres, Y up."""
