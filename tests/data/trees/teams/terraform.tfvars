tier = "test"
teams = {
  etl    = { size = "2", disk = { gb = 0 } }
  "b.i"  = { zones = ["c"], disk = null }
  closed = { size = 0 }
}
