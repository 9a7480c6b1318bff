from voice_agent.cli.app import main

if __name__ == "__main__":
    main()
